BEGIN TRANSACTION;
CREATE TABLE recovery_a2a_messages (
	"key" TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE recovery_a2a_tasks (
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	context_id TEXT NOT NULL, 
	state INTEGER NOT NULL, 
	changed_ns BIGINT NOT NULL, 
	version INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	asked JSON, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE recovery_attempts (
	incident_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	strategy TEXT NOT NULL, 
	detail TEXT, 
	fingerprint TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	error TEXT, 
	wait DOUBLE NOT NULL, 
	started_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	PRIMARY KEY (incident_id, number)
);
INSERT INTO "recovery_attempts" VALUES('qwhjbk3ofygi',1,'alternative','the model','v1:ca9d38df3189120d','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('kq2dognphtql',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('d7nwxivcu5b6',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('lgenjdltctz6',1,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ge7kwnhwh7uu',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('cx4xqnut2ypi',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ks6z5bm5hb5v',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('u45p2lus2fyl',1,'escalate','retry','v1:0fe48f2f3f55771e','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('edy7pfozkjk7',1,'escalate','retry','yulwlweu5u52','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('hshwprbrohen',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ke7af4f7dc7i',1,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('sp6qrpp2lsc2',1,'retry',NULL,'v1:ed576ba74eabf904','failed','503',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('sp6qrpp2lsc2',2,'retry',NULL,'v1:ed576ba74eabf904','failed','503',2.0,1800000000.0,1800000002.0);
INSERT INTO "recovery_attempts" VALUES('sp6qrpp2lsc2',3,'retry',NULL,'v1:ed576ba74eabf904','failed','503',4.0,1800000002.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('sp6qrpp2lsc2',4,'escalate','retries_exhausted','v1:ed576ba74eabf904','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rtz4s3co2nxe',1,'retry',NULL,'v1:7281faffd53f0f46','failed','500',0.0,1800000006.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('rtz4s3co2nxe',2,'retry',NULL,'v1:7281faffd53f0f46','failed','500',2.0,1800000006.0,1800000008.0);
INSERT INTO "recovery_attempts" VALUES('rtz4s3co2nxe',3,'escalate','retries_exhausted','v1:7281faffd53f0f46','asked',NULL,0.0,1800000008.0,NULL);
INSERT INTO "recovery_attempts" VALUES('e3rt6pmdp4hu',1,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',0.0,1800000008.0,1800000008.0);
INSERT INTO "recovery_attempts" VALUES('e3rt6pmdp4hu',2,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',2.0,1800000008.0,1800000010.0);
INSERT INTO "recovery_attempts" VALUES('e3rt6pmdp4hu',3,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',4.0,1800000010.0,1800000014.0);
INSERT INTO "recovery_attempts" VALUES('e3rt6pmdp4hu',4,'escalate','retries_exhausted','v1:c035e0b1d4731093','asked',NULL,0.0,1800000014.0,NULL);
INSERT INTO "recovery_attempts" VALUES('p7sdo6wrhjyn',1,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',0.0,1800000014.0,1800000014.0);
INSERT INTO "recovery_attempts" VALUES('p7sdo6wrhjyn',2,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',2.0,1800000014.0,1800000016.0);
INSERT INTO "recovery_attempts" VALUES('p7sdo6wrhjyn',3,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',4.0,1800000016.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('p7sdo6wrhjyn',4,'escalate','retries_exhausted','v1:c035e0b1d4731093','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('edy7pfozkjk7',2,'retry',NULL,'yulwlweu5u52','failed','2 of 3 items failed, such as: access denied',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('ks6z5bm5hb5v',2,'retry',NULL,'v1:7ef71189e22c1937','failed','access denied',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('ks6z5bm5hb5v',3,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('u45p2lus2fyl',2,'retry',NULL,'v1:0fe48f2f3f55771e','failed','TimeoutError: no reply',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('u45p2lus2fyl',3,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('edy7pfozkjk7',3,'escalate','outcome_unknown','yulwlweu5u52','asked',NULL,0.0,1800000020.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('pxbfqeunxa36qexthkmwyrrnlo','53uiplv2mvromnfif3q4mkrrxl','parallel','1f2056ed-d030-6923-8003-b056089fa531','420aaf06-3ab9-5b70-bd68-ccb33a13d728','wire');
INSERT INTO "recovery_doubts" VALUES('bqhsiq53bztpblww36ctrb6ri3','ysnqydp3gdjamk4o7p35xsnd26','unknown','1f2056ed-d868-6920-8000-ba56d8509bd7','a92edaf5-424e-54ea-acd4-4acc0f557cc6','work');
INSERT INTO "recovery_doubts" VALUES('bqhsiq53bztpblww36ctrb6ri3','*adqt5v5pkwzhmixr23vllpwacr','unknown','1f2056ed-d868-6920-8000-ba56d8509bd7','a92edaf5-424e-54ea-acd4-4acc0f557cc6','work');
INSERT INTO "recovery_doubts" VALUES('pxq7ziai3hiczqbbxrpf3yfzvq','oz4uum7musj35wmx5tvehtqzer','batch','1f2056ed-d5f7-617e-8000-4897458a4c08','f20e81e7-66f6-57f0-a457-2a68bc0a37a7','load');
CREATE TABLE recovery_incidents (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	step TEXT NOT NULL, 
	thread_id TEXT, 
	correlation_id TEXT, 
	error TEXT NOT NULL, 
	category TEXT NOT NULL, 
	code TEXT NOT NULL, 
	status INTEGER, 
	fingerprint TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	traceback TEXT, 
	result TEXT NOT NULL, 
	feedback BOOLEAN, 
	started_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run_id TEXT, 
	tokens_lost BIGINT, 
	seconds_lost DOUBLE, 
	flawed_result BOOLEAN, 
	call TEXT, 
	PRIMARY KEY (seq)
);
INSERT INTO "recovery_incidents" VALUES(1,'qwhjbk3ofygi','guess','parallel',NULL,'KeyError: ''page''','logic','CODE_ERROR',NULL,'v1:ca9d38df3189120d','The code or its input is wrong. The same call will fail again.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1057, in _execute_tool_sync
  File "[redacted]langgraph/prebuilt/tool_node.py", line 476, in _handle_tool_error
  File "[redacted]langgraph/prebuilt/tool_node.py", line 413, in _default_handle_tool_errors
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/agents/kit.py", line 54, in run
  File "[redacted]tests/compatibility/shapes.py", line 77, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
KeyError: ''page''','recovering',NULL,1800000000.0,NULL,'fkpuhohnfpt6',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'kq2dognphtql','mail','parallel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 122, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 154, in _call_tool
  File "[redacted]recovery_engine/agents/tools.py", line 174, in _run_in_recovery
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1057, in _execute_tool_sync
  File "[redacted]langgraph/prebuilt/tool_node.py", line 476, in _handle_tool_error
  File "[redacted]langgraph/prebuilt/tool_node.py", line 413, in _default_handle_tool_errors
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/agents/kit.py", line 54, in run
  File "[redacted]tests/compatibility/shapes.py", line 77, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'fkpuhohnfpt6',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'d7nwxivcu5b6','post','parallel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 122, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 154, in _call_tool
  File "[redacted]recovery_engine/agents/tools.py", line 174, in _run_in_recovery
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1057, in _execute_tool_sync
  File "[redacted]langgraph/prebuilt/tool_node.py", line 476, in _handle_tool_error
  File "[redacted]langgraph/prebuilt/tool_node.py", line 413, in _default_handle_tool_errors
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/agents/kit.py", line 54, in run
  File "[redacted]tests/compatibility/shapes.py", line 77, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'fkpuhohnfpt6',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'lgenjdltctz6','wire','parallel',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 122, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 154, in _call_tool
  File "[redacted]recovery_engine/agents/tools.py", line 174, in _run_in_recovery
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1057, in _execute_tool_sync
  File "[redacted]langgraph/prebuilt/tool_node.py", line 476, in _handle_tool_error
  File "[redacted]langgraph/prebuilt/tool_node.py", line 413, in _default_handle_tool_errors
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/agents/kit.py", line 54, in run
  File "[redacted]tests/compatibility/shapes.py", line 77, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
TimeoutError: no reply','escalated',NULL,1800000000.0,NULL,'fkpuhohnfpt6',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'ge7kwnhwh7uu','model','model',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/model_attempt.py", line 49, in send
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langchain/agents/factory.py", line 1527, in _execute_model_sync
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: access denied','escalated',NULL,1800000000.0,NULL,'7l4n2l7y5nwr',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'cx4xqnut2ypi','mail','tool node',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/agents/kit.py", line 54, in run
  File "[redacted]tests/compatibility/shapes.py", line 77, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'a353dpy42bzs',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(7,'ks6z5bm5hb5v','load','batch',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,1800000020.0,'umu4ggsbimq3',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(8,'u45p2lus2fyl','load','batch',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
TimeoutError: no reply','escalated',NULL,1800000000.0,1800000020.0,'umu4ggsbimq3',0,0.0,NULL,'{"id": 3}');
INSERT INTO "recovery_incidents" VALUES(9,'edy7pfozkjk7','load','batch',NULL,'2 of 3 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'yulwlweu5u52','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'umu4ggsbimq3',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(10,'hshwprbrohen','ship','subgraph',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'oi2yf4aykjsk',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(11,'ke7af4f7dc7i','work','unknown',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/node.py", line 125, in run
  File "[redacted]recovery_engine/graph/node.py", line 91, in _run_as_node
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
TimeoutError: no reply','escalated',NULL,1800000000.0,NULL,'i4aycssjvk5b',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(12,'sp6qrpp2lsc2','read','read',NULL,'503','transient','SERVICE_UNAVAILABLE',503,'v1:ed576ba74eabf904','The service is down or starting. Retry later.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
HTTPStatusError: 503','escalated',NULL,1800000000.0,NULL,'yxhd7dfo3bwq',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(13,'rtz4s3co2nxe','write','write',NULL,'500','transient','INTERNAL_ERROR',500,'v1:7281faffd53f0f46','The server failed. Retry, and tell its owner if it persists.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
HTTPStatusError: 500','escalated',NULL,1800000006.0,NULL,'emojyq44dm6f',0,2.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(14,'e3rt6pmdp4hu','refused','refused',NULL,'ConnectionRefusedError','transient','CONNECTION_REFUSED',NULL,'v1:c035e0b1d4731093','Check that the service is running at that host and port.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
ConnectionRefusedError: ','escalated',NULL,1800000008.0,NULL,'7s7kfuthwepi',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(15,'p7sdo6wrhjyn','unsafe','unsafe',NULL,'ConnectionRefusedError','transient','CONNECTION_REFUSED',NULL,'v1:c035e0b1d4731093','Check that the service is running at that host and port.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/node.py", line 125, in run
  File "[redacted]recovery_engine/graph/node.py", line 91, in _run_as_node
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
ConnectionRefusedError: ','escalated',NULL,1800000014.0,NULL,'cxjxnaw4oi2q',0,6.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('pxbfqeunxa36qexthkmwyrrnlo','parallel',1800000000.0,1800000000.0,'ex4xmoj4cenxc4ywc3hb5zlkwd',NULL);
INSERT INTO "recovery_intents" VALUES('b37bymm67l45s5ezscjbrn7kpx','batch',1800000000.0,1800000000.0,'ebqhsvwycwuw62bvwwjjl366q7','load');
INSERT INTO "recovery_intents" VALUES('qxrfac3kq4kosgondw4ptuk62m','batch',1800000000.0,1800000000.0,'ebqhsvwycwuw62bvwwjjl366q7',NULL);
INSERT INTO "recovery_intents" VALUES('lvmuxyyejyfhweflq5ipkfsjfi','batch',1800000000.0,1800000000.0,'ebqhsvwycwuw62bvwwjjl366q7',NULL);
INSERT INTO "recovery_intents" VALUES('yjzg57rt5chmsny3p343rb7xrr','subgraph',1800000000.0,1800000000.0,'hzq3hk4thxgxmjmcqc4cuojsji',NULL);
INSERT INTO "recovery_intents" VALUES('tfjgp3uqzd7rlrsnkjwrllfpbu','subgraph',1800000000.0,1800000000.0,'hzq3hk4thxgxmjmcqc4cuojsji','pack');
INSERT INTO "recovery_intents" VALUES('bqhsiq53bztpblww36ctrb6ri3','unknown',1800000000.0,1800000000.0,'372ybez2irayktbcoglh5hahxd',NULL);
INSERT INTO "recovery_intents" VALUES('si6mqpdzx4gq6ziyu6n655sj3r','unsafe',1800000014.0,1800000014.0,'ytaifrhjs3y23xba2mhizgmbds',NULL);
INSERT INTO "recovery_intents" VALUES('tucnumr2cfslxjm3t4dodylgrr','unsafe',1800000014.0,1800000014.0,'ytaifrhjs3y23xba2mhizgmbds',NULL);
INSERT INTO "recovery_intents" VALUES('cwkicjcqgyhhnsbnshwovrdydr','unsafe',1800000016.0,1800000016.0,'ytaifrhjs3y23xba2mhizgmbds',NULL);
INSERT INTO "recovery_intents" VALUES('3caeqncpbloizjvqtbjwwulgvx','unsafe',1800000020.0,1800000020.0,'ytaifrhjs3y23xba2mhizgmbds',NULL);
INSERT INTO "recovery_intents" VALUES('jxkukjt6gvr2wsykylejh3agf5','batch',1800000020.0,1800000020.0,'ebqhsvwycwuw62bvwwjjl366q7',NULL);
INSERT INTO "recovery_intents" VALUES('pxq7ziai3hiczqbbxrpf3yfzvq','batch',1800000020.0,1800000020.0,'ebqhsvwycwuw62bvwwjjl366q7',NULL);
CREATE TABLE recovery_later_faults (
	incident_seq INTEGER NOT NULL, 
	fingerprint TEXT NOT NULL, 
	category TEXT NOT NULL, 
	error TEXT NOT NULL, 
	PRIMARY KEY (incident_seq, fingerprint, category)
);
CREATE TABLE recovery_leases (
	thread_id TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	process TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
	clock_offset DOUBLE, 
	PRIMARY KEY (thread_id)
);
CREATE TABLE recovery_notices (
	channel TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	told TEXT, 
	due_at DOUBLE, 
	failures INTEGER NOT NULL, 
	found_at DOUBLE NOT NULL, 
	PRIMARY KEY (channel, fingerprint)
);
CREATE TABLE recovery_outages (
	dependency TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	width INTEGER NOT NULL, 
	tickets INTEGER NOT NULL, 
	next_at DOUBLE NOT NULL, 
	served_at DOUBLE NOT NULL, 
	PRIMARY KEY (dependency)
);
INSERT INTO "recovery_outages" VALUES('read',2,1,0,1800000066.0,0.0);
INSERT INTO "recovery_outages" VALUES('refused',2,1,0,1800000074.0,0.0);
INSERT INTO "recovery_outages" VALUES('unsafe',2,1,0,1800000080.0,0.0);
CREATE TABLE recovery_page_times (
	question_id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (question_id)
);
CREATE TABLE recovery_questions (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	incident_id TEXT NOT NULL, 
	thread_id TEXT, 
	status TEXT NOT NULL, 
	body TEXT NOT NULL, 
	asked_at DOUBLE NOT NULL, 
	answer TEXT, 
	answered_at DOUBLE, 
	taken_at DOUBLE, 
	automatic_answer TEXT, 
	automatic_at DOUBLE, 
	step TEXT, 
	fingerprint TEXT, 
	choice TEXT, 
	answered_by TEXT, 
	held_at DOUBLE, 
	dependency TEXT, 
	wake_at DOUBLE, 
	parked_until DOUBLE, 
	sending BIGINT, 
	outcome TEXT, 
	outcome_error TEXT, 
	refused_answer TEXT, 
	waits_because TEXT, 
	run_id TEXT, 
	checkpoint_id TEXT, 
	namespace TEXT, 
	source TEXT, 
	interrupt_id TEXT, 
	undo_of TEXT, 
	recorded_at DOUBLE, 
	detached BOOLEAN, 
	PRIMARY KEY (seq)
);
INSERT INTO "recovery_questions" VALUES(1,'hsrcse7s3mz3','d7nwxivcu5b6','parallel','open','{"id": "hsrcse7s3mz3", "incident_id": "d7nwxivcu5b6", "type": "error_escalation", "step": "post", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : post\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'post','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fkpuhohnfpt6','1f2056ed-d030-6923-8003-b056089fa531','tools:8850badd-008f-dc96-7204-0ccb07c0dd37','post','34baa56f147b3ccafeb6d57dda0cda5f',NULL,1.79875841162857985494e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'u6hn6kx3mvtd','kq2dognphtql','parallel','open','{"id": "u6hn6kx3mvtd", "incident_id": "kq2dognphtql", "type": "error_escalation", "step": "mail", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fkpuhohnfpt6','1f2056ed-d030-6923-8003-b056089fa531','tools:a54f66f8-5923-d90d-93e0-46b7a928b9ac','mail','9004b892210a35313ebcd8e76b13688b',NULL,1.79875841168690586095e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'4fqx3aidfele','lgenjdltctz6','parallel','open','{"id": "4fqx3aidfele", "incident_id": "lgenjdltctz6", "type": "error_escalation", "step": "wire", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "TimeoutError: no reply", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:0fe48f2f3f55771e", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : wire\nError       : TimeoutError: no reply\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again. If it did, choose B.\nKey         : 420aaf06-3ab9-5b70-bd68-ccb33a13d728\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "420aaf06-3ab9-5b70-bd68-ccb33a13d728", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'wire','v1:0fe48f2f3f55771e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fkpuhohnfpt6','1f2056ed-d030-6923-8003-b056089fa531','tools:bf1dc29b-46c8-990c-5b60-622dcb6d2a1e','wire','1ded42ba35f93fd8e7e15cfb3f3382bb',NULL,1.79875841174945235246e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'id3sy6tfiyhk','ge7kwnhwh7uu','model','open','{"id": "id3sy6tfiyhk", "incident_id": "ge7kwnhwh7uu", "type": "error_escalation", "step": "model", "thread_id": "model", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : model\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'model','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'7l4n2l7y5nwr','1f2056ed-d3e0-6b71-8000-214c49d1f673','model:726c2b3f-486c-0aa6-4db6-72922ecc09dd','','41652cefa9578bd9bd400501305eca52',NULL,1.79875841187175130849e+09,0);
INSERT INTO "recovery_questions" VALUES(5,'pmra3fkllp27','cx4xqnut2ypi','tool node','open','{"id": "pmra3fkllp27", "incident_id": "cx4xqnut2ypi", "type": "error_escalation", "step": "mail", "thread_id": "tool node", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'a353dpy42bzs','1f2056ed-d4ac-6bb7-8000-c1231c3c8244','run_tools:d320df1d-57e0-229e-7122-9f39f21acb13-admnh4ix','mail','e8fec2008fa10167d7a546aad743222e',NULL,1.79875841197669672968e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'v5pw6n5m6ex4','edy7pfozkjk7','batch','carried_out','{"id": "v5pw6n5m6ex4", "incident_id": "edy7pfozkjk7", "type": "partial_success", "step": "load", "thread_id": "batch", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 3 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "yulwlweu5u52", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 1 / 3\nFailed     : 2 items\nWarning    : 1 item may have taken effect. Check before you retry.\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 3: TimeoutError: no reply (outcome unknown)\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000020.0,1800000020.0,NULL,NULL,'load','yulwlweu5u52','retry',NULL,NULL,NULL,NULL,NULL,1798758413580014565,NULL,NULL,NULL,NULL,'umu4ggsbimq3','1f2056ed-d5f7-617e-8000-4897458a4c08','load:2bc75f1f-d174-fa02-1420-3010fc870e11','graphs.<locals>.<lambda>','5fa3461e68f16dce6317ca0461a6781f',NULL,1.79875841217302703855e+09,0);
INSERT INTO "recovery_questions" VALUES(7,'eeis7owrp34d','hshwprbrohen','subgraph','open','{"id": "eeis7owrp34d", "incident_id": "hshwprbrohen", "type": "error_escalation", "step": "ship", "thread_id": "subgraph", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ship\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'ship','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'oi2yf4aykjsk','1f2056ed-d772-60f5-8000-14cb3b7b188b','order:e6122021-957d-4f83-8d6a-040418b80a50|ship:ccc86f80-e29c-327c-680e-3a5f755c8c71','graphs.<locals>.node.<locals>.<lambda>','9e34fdca92f59bf3f2eeacc9b5fce10e',NULL,1.79875841226063466074e+09,0);
INSERT INTO "recovery_questions" VALUES(8,'bf4m2yr47of2','ke7af4f7dc7i','unknown','open','{"id": "bf4m2yr47of2", "incident_id": "ke7af4f7dc7i", "type": "error_escalation", "step": "work", "thread_id": "unknown", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "TimeoutError: no reply", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:0fe48f2f3f55771e", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : work\nError       : TimeoutError: no reply\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again. If it did, choose B.\nKey         : a92edaf5-424e-54ea-acd4-4acc0f557cc6\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "a92edaf5-424e-54ea-acd4-4acc0f557cc6", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'work','v1:0fe48f2f3f55771e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'i4aycssjvk5b','1f2056ed-d868-6920-8000-ba56d8509bd7','work:ff0227b7-721a-2af6-dfb0-b2d4dbcfeeeb','graphs.<locals>.node.<locals>.<lambda>','8d6af74bee75518a5fd326313f5077f5',NULL,1.79875841235293030739e+09,0);
INSERT INTO "recovery_questions" VALUES(9,'poinrdkqqp7e','sp6qrpp2lsc2','read','open','{"id": "poinrdkqqp7e", "incident_id": "sp6qrpp2lsc2", "type": "error_escalation", "step": "read", "thread_id": "read", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "503", "category": "transient", "code": "SERVICE_UNAVAILABLE", "fingerprint": "v1:ed576ba74eabf904", "hint": "The service is down or starting. Retry later.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : read\nError       : 503\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : The service is down or starting. Retry later.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06+00:00", "not_before": null, "parked": true, "dependency": "read", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000006.0,NULL,NULL,NULL,NULL,NULL,'read','v1:ed576ba74eabf904',NULL,NULL,NULL,'read',1800000006.0,1800086406.0,NULL,NULL,NULL,NULL,NULL,'yxhd7dfo3bwq','1f2056ed-dc9c-688a-8000-0de05a719446','read:84330073-8fee-eabe-5300-43d246c644e4','graphs.<locals>.node.<locals>.<lambda>','c4486f1d96b1ffe21bc78a6b2ad5698f',NULL,1.798758412854726553e+09,0);
INSERT INTO "recovery_questions" VALUES(10,'racainw65iad','rtz4s3co2nxe','write','open','{"id": "racainw65iad", "incident_id": "rtz4s3co2nxe", "type": "error_escalation", "step": "write", "thread_id": "write", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "500", "category": "transient", "code": "INTERNAL_ERROR", "fingerprint": "v1:7281faffd53f0f46", "hint": "The server failed. Retry, and tell its owner if it persists.", "reason": "retries_exhausted", "tried": "retry x2", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : write\nError       : 500\nCategory    : Transient\nTried       : retry x2\nResult      : All retries failed\nHint        : The server failed. Retry, and tell its owner if it persists.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:08+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000008.0,NULL,NULL,NULL,NULL,NULL,'write','v1:7281faffd53f0f46',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'emojyq44dm6f','1f2056ed-de0f-6741-8000-b433ba32bc11','write:724fb2a9-98ed-543d-b660-2930824cbac0','graphs.<locals>.node.<locals>.<lambda>','eff46ceaf141b64d6565eab543103bf3',NULL,1.79875841298169016841e+09,0);
INSERT INTO "recovery_questions" VALUES(11,'vvekmbeuuzmu','e3rt6pmdp4hu','refused','open','{"id": "vvekmbeuuzmu", "incident_id": "e3rt6pmdp4hu", "type": "error_escalation", "step": "refused", "thread_id": "refused", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "ConnectionRefusedError", "category": "transient", "code": "CONNECTION_REFUSED", "fingerprint": "v1:c035e0b1d4731093", "hint": "Check that the service is running at that host and port.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : refused\nError       : ConnectionRefusedError\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : Check that the service is running at that host and port.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:14+00:00", "not_before": null, "parked": true, "dependency": "refused", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000014.0,NULL,NULL,NULL,NULL,NULL,'refused','v1:c035e0b1d4731093',NULL,NULL,NULL,'refused',1800000014.0,1800086414.0,NULL,NULL,NULL,NULL,NULL,'7s7kfuthwepi','1f2056ed-df5c-6ecc-8000-b4d43c21b9a0','refused:2f7582d8-cdb6-7d2c-e9f3-bbafdf38b315','graphs.<locals>.node.<locals>.<lambda>','ef5b52c0b53729ab3a918e4e389c9a75',NULL,1.79875841314928936959e+09,0);
INSERT INTO "recovery_questions" VALUES(12,'rgozf35yxz4r','p7sdo6wrhjyn','unsafe','open','{"id": "rgozf35yxz4r", "incident_id": "p7sdo6wrhjyn", "type": "error_escalation", "step": "unsafe", "thread_id": "unsafe", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "ConnectionRefusedError", "category": "transient", "code": "CONNECTION_REFUSED", "fingerprint": "v1:c035e0b1d4731093", "hint": "Check that the service is running at that host and port.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : unsafe\nError       : ConnectionRefusedError\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : Check that the service is running at that host and port.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:20+00:00", "not_before": null, "parked": true, "dependency": "unsafe", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000020.0,NULL,NULL,NULL,NULL,NULL,'unsafe','v1:c035e0b1d4731093',NULL,NULL,NULL,'unsafe',1800000020.0,1800086420.0,NULL,NULL,NULL,NULL,NULL,'cxjxnaw4oi2q','1f2056ed-e0e8-6001-8000-e8b7521d22ca','unsafe:75a1626b-7e86-738b-d308-7e5566f4ebad','graphs.<locals>.node.<locals>.<lambda>','d76050dcc1a67f822631470bb860f7ca',NULL,1.79875841334432673458e+09,0);
INSERT INTO "recovery_questions" VALUES(13,'dfpxu7dgq6ez','edy7pfozkjk7','batch','open','{"id": "dfpxu7dgq6ez", "incident_id": "edy7pfozkjk7", "type": "partial_success", "step": "load", "thread_id": "batch", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 3 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "yulwlweu5u52", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "outcome_unknown", "tried": "retry x2", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 1 / 3\nFailed     : 2 items\nWarning    : 1 item may have taken effect. Check before you retry.\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 3: TimeoutError: no reply (outcome unknown)\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:20+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000020.0,NULL,NULL,NULL,NULL,NULL,'load','yulwlweu5u52',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'umu4ggsbimq3','1f2056ed-d5f7-617e-8000-4897458a4c08','load:2bc75f1f-d174-fa02-1420-3010fc870e11','graphs.<locals>.<lambda>','366cd237485dfae477bb2957231ddda0',NULL,1.79875841368312788014e+09,0);
CREATE TABLE recovery_remembered (
	id TEXT NOT NULL, 
	step TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	error TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	until DOUBLE NOT NULL, 
	uses INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE recovery_run_totals (
	minute DOUBLE NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute)
);
CREATE TABLE recovery_runs (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	thread_id TEXT, 
	status TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	error TEXT, 
	is_open BOOLEAN NOT NULL, 
	process TEXT NOT NULL, 
	owner TEXT, 
	holder TEXT, 
	by_worker BOOLEAN NOT NULL, 
	revivals INTEGER NOT NULL, 
	is_durable BOOLEAN NOT NULL, 
	since TEXT NOT NULL, 
	began_with_input BOOLEAN NOT NULL, 
	was_typed BOOLEAN NOT NULL, 
	checkpoint_id TEXT, 
	graph TEXT, 
	code JSON NOT NULL, 
	server TEXT, 
	behind_auth BOOLEAN NOT NULL, 
	correlation_id TEXT, 
	has_context BOOLEAN NOT NULL, 
	is_async BOOLEAN NOT NULL, 
	recursion_limit BIGINT, 
	breakpoints JSON NOT NULL, 
	own_config JSON NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "recovery_runs" VALUES(1,'fkpuhohnfpt6','parallel','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'ee37d75d2ad04e8fbd2bf11791faae31',0,0,1,'1f2056ed-cd2e-6a72-bffe-55edb2d86fdb',1,0,'1f2056ed-d030-6923-8003-b056089fa531','parallel','["cf5u5j", "ea7zgo", "kloyam", "mnlieh", "nbaoq4", "u643no", "uygbx3", "y4mr5x"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration", "lc_agent_name"], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'7l4n2l7y5nwr','model','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'de207b17af2344ac97fbc4b88044ccfb',0,0,1,'1f2056ed-d3be-6791-bffe-634f30449b19',1,0,'1f2056ed-d3e0-6b71-8000-214c49d1f673','model','["cf5u5j", "ea7zgo", "kloyam", "mnlieh", "nbaoq4", "u643no", "uygbx3", "y4mr5x"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration", "lc_agent_name"], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'a353dpy42bzs','tool node','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'04c693831237402d9f7467b810a2e0ba',0,0,1,'1f2056ed-d498-6a18-bffe-89928ec0074d',1,0,'1f2056ed-d4ac-6bb7-8000-c1231c3c8244',NULL,'["2jqf2h", "4x7pyt", "hlbrrw", "nbaoq4", "z5tkdy"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'umu4ggsbimq3','batch','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'3d9d907d251c41778e90ab42cc91192d',0,0,1,'1f2056ed-d5c4-6755-bffe-d439f5cb1c43',1,0,'1f2056ed-d5f7-617e-8000-4897458a4c08',NULL,'["a77io4", "eph74u", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'oi2yf4aykjsk','subgraph','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'41f4e37b3f71443482a83b3158baf18a',0,0,1,'1f2056ed-d757-6fad-bffe-bb253a75dc2d',1,0,'1f2056ed-d772-60f5-8000-14cb3b7b188b',NULL,'["a24k6i", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(6,'i4aycssjvk5b','unknown','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'ee1ed6f98f6a48348185364b89ed44c2',0,0,1,'1f2056ed-d84e-66d0-bffe-8b171539dc7f',1,0,'1f2056ed-d868-6920-8000-ba56d8509bd7',NULL,'["7muuew", "cnchpn", "nbaoq4", "ucme7m"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(7,'yxhd7dfo3bwq','read','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'7ab5e39eeda94fe0bfe01e8e8e17cd07',0,0,1,'1f2056ed-dc7e-696d-bffe-30cacb5e9c00',1,0,'1f2056ed-dc9c-688a-8000-0de05a719446',NULL,'["le7td5", "nbaoq4", "y2z5ww"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(8,'emojyq44dm6f','write','paused',1800000006.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'85d86bd781fb4a77b23a5984cf5e1de1',0,0,1,'1f2056ed-ddf8-625a-bffe-9e1252a6343f',1,0,'1f2056ed-de0f-6741-8000-b433ba32bc11',NULL,'["mixgw6", "nbaoq4", "ujkmqa"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(9,'7s7kfuthwepi','refused','paused',1800000008.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'86ec9bc17e744838a59e743107e89265',0,0,1,'1f2056ed-df49-619f-bffe-ad456a368e64',1,0,'1f2056ed-df5c-6ecc-8000-b4d43c21b9a0',NULL,'["4fa42r", "nbaoq4", "uuhbon"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(10,'cxjxnaw4oi2q','unsafe','paused',1800000014.0,NULL,NULL,1,'vjit4h54sczl/32334',NULL,'d53af31892f74830ae9f6717b30cc09a',0,0,1,'1f2056ed-e0cb-69cf-bffe-d5bb0a72ae34',1,0,'1f2056ed-e0e8-6001-8000-e8b7521d22ca',NULL,'["7y5432", "chjvkb", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
CREATE TABLE recovery_totals (
	minute DOUBLE NOT NULL, 
	step TEXT NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute, step)
);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'load',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'model',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'pack',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'pay',2);
CREATE TABLE recovery_transitions (
	seq INTEGER NOT NULL, 
	dependency TEXT NOT NULL, 
	state TEXT NOT NULL, 
	engine TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	probe_at DOUBLE, 
	step TEXT, 
	PRIMARY KEY (seq)
);
CREATE TABLE recovery_verdicts (
	fingerprint TEXT NOT NULL, 
	rules_gave TEXT NOT NULL, 
	asked_at DOUBLE NOT NULL, 
	state TEXT NOT NULL, 
	category TEXT, 
	hint TEXT, 
	PRIMARY KEY (fingerprint)
);
CREATE TABLE recovery_version (version_num VARCHAR(32) NOT NULL, CONSTRAINT recovery_version_pkc PRIMARY KEY (version_num));
INSERT INTO "recovery_version" VALUES('0010');
CREATE TABLE recovery_words (
	incident_seq INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (incident_seq)
);
INSERT INTO "recovery_words" VALUES(1,'keyerror: ''page'' guess parallel');
INSERT INTO "recovery_words" VALUES(2,'access denied mail parallel');
INSERT INTO "recovery_words" VALUES(3,'access denied post parallel');
INSERT INTO "recovery_words" VALUES(4,'timeouterror: no reply wire parallel');
INSERT INTO "recovery_words" VALUES(5,'access denied model');
INSERT INTO "recovery_words" VALUES(6,'access denied mail tool node');
INSERT INTO "recovery_words" VALUES(7,'access denied load batch {"id": 2}');
INSERT INTO "recovery_words" VALUES(8,'timeouterror: no reply load batch {"id": 3}');
INSERT INTO "recovery_words" VALUES(9,'2 of 3 items failed, such as: access denied load batch');
INSERT INTO "recovery_words" VALUES(10,'access denied ship subgraph');
INSERT INTO "recovery_words" VALUES(11,'timeouterror: no reply work unknown');
INSERT INTO "recovery_words" VALUES(12,'503 read');
INSERT INTO "recovery_words" VALUES(13,'500 write');
INSERT INTO "recovery_words" VALUES(14,'connectionrefusederror refused');
INSERT INTO "recovery_words" VALUES(15,'connectionrefusederror unsafe');
CREATE TABLE recovery_writes (
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	step TEXT NOT NULL, 
	what TEXT NOT NULL, 
	call TEXT, 
	held_by TEXT, 
	"key" TEXT, 
	hashes JSON NOT NULL, 
	attempt TEXT NOT NULL, 
	place TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	task JSON NOT NULL, 
	is_saved BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_later_faults_by_category ON recovery_later_faults (category);
CREATE INDEX recovery_later_faults_by_fingerprint ON recovery_later_faults (fingerprint);
CREATE INDEX recovery_attempts_by_fingerprint ON recovery_attempts (fingerprint, strategy, outcome, started_at);
CREATE INDEX recovery_questions_by_dependency ON recovery_questions (dependency, status, wake_at, seq);
CREATE INDEX recovery_questions_by_automatic_at ON recovery_questions (automatic_at);
CREATE INDEX recovery_questions_backlog ON recovery_questions (status, fingerprint, parked_until, held_at, seq);
CREATE INDEX recovery_questions_by_incident_id ON recovery_questions (incident_id);
CREATE INDEX recovery_questions_by_parked_until ON recovery_questions (parked_until);
CREATE INDEX recovery_questions_by_thread_id ON recovery_questions (thread_id);
CREATE INDEX recovery_questions_by_step ON recovery_questions (step, status, seq);
CREATE INDEX recovery_questions_by_status ON recovery_questions (status, seq);
CREATE INDEX recovery_questions_by_fingerprint ON recovery_questions (fingerprint, status, seq);
CREATE INDEX recovery_questions_by_sending ON recovery_questions (sending);
CREATE INDEX recovery_questions_by_choice ON recovery_questions (choice, thread_id);
CREATE UNIQUE INDEX recovery_questions_by_id ON recovery_questions (id);
CREATE INDEX recovery_questions_by_run_id ON recovery_questions (run_id);
CREATE UNIQUE INDEX recovery_runs_by_id ON recovery_runs (id);
CREATE INDEX recovery_runs_by_owner ON recovery_runs (owner);
CREATE INDEX recovery_runs_by_thread_id ON recovery_runs (thread_id, is_open);
CREATE INDEX recovery_runs_by_status ON recovery_runs (status, seq);
CREATE INDEX recovery_runs_by_ended_at ON recovery_runs (ended_at);
CREATE INDEX recovery_writes_by_run_id ON recovery_writes (run_id);
CREATE INDEX recovery_remembered_by_fingerprint ON recovery_remembered (fingerprint, step);
CREATE INDEX recovery_verdicts_by_asked_at ON recovery_verdicts (asked_at);
CREATE INDEX recovery_intents_by_run ON recovery_intents (run);
CREATE INDEX recovery_doubts_by_thread_id ON recovery_doubts (thread_id);
CREATE INDEX recovery_doubts_by_idempotency_key ON recovery_doubts (idempotency_key);
CREATE INDEX recovery_transitions_by_dependency ON recovery_transitions (dependency, seq);
CREATE INDEX recovery_notices_by_channel ON recovery_notices (channel, due_at);
CREATE INDEX ix_recovery_a2a_tasks_context_id ON recovery_a2a_tasks (context_id);
CREATE INDEX ix_recovery_a2a_tasks_changed_ns ON recovery_a2a_tasks (changed_ns);
CREATE INDEX ix_recovery_a2a_messages_task_id ON recovery_a2a_messages (task_id);
COMMIT;
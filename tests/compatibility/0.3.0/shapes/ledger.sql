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
INSERT INTO "recovery_attempts" VALUES('yqumropony7q',1,'alternative','the model','v1:ca9d38df3189120d','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('6gs5b55uiond',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('cno72sf5zy3l',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rnid7moq4jgg',1,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('lzdb5ir2brbl',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('2awtut6l3pgs',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('c32axrz4xrmv',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('hclyvkl5nxbg',1,'escalate','retry','v1:0fe48f2f3f55771e','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('7mbsfwmxm4n3',1,'escalate','retry','yulwlweu5u52','answered',NULL,0.0,1800000000.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('cta762uyiitr',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ollztf3ija3c',1,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('d4trfwn5aium',1,'retry',NULL,'v1:ed576ba74eabf904','failed','503',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('d4trfwn5aium',2,'retry',NULL,'v1:ed576ba74eabf904','failed','503',2.0,1800000000.0,1800000002.0);
INSERT INTO "recovery_attempts" VALUES('d4trfwn5aium',3,'retry',NULL,'v1:ed576ba74eabf904','failed','503',4.0,1800000002.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('d4trfwn5aium',4,'escalate','retries_exhausted','v1:ed576ba74eabf904','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('umebkq63gstr',1,'retry',NULL,'v1:7281faffd53f0f46','failed','500',0.0,1800000006.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('umebkq63gstr',2,'retry',NULL,'v1:7281faffd53f0f46','failed','500',2.0,1800000006.0,1800000008.0);
INSERT INTO "recovery_attempts" VALUES('umebkq63gstr',3,'escalate','retries_exhausted','v1:7281faffd53f0f46','asked',NULL,0.0,1800000008.0,NULL);
INSERT INTO "recovery_attempts" VALUES('f5m5bhna3gws',1,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',0.0,1800000008.0,1800000008.0);
INSERT INTO "recovery_attempts" VALUES('f5m5bhna3gws',2,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',2.0,1800000008.0,1800000010.0);
INSERT INTO "recovery_attempts" VALUES('f5m5bhna3gws',3,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',4.0,1800000010.0,1800000014.0);
INSERT INTO "recovery_attempts" VALUES('f5m5bhna3gws',4,'escalate','retries_exhausted','v1:c035e0b1d4731093','asked',NULL,0.0,1800000014.0,NULL);
INSERT INTO "recovery_attempts" VALUES('iit43uifmawc',1,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',0.0,1800000014.0,1800000014.0);
INSERT INTO "recovery_attempts" VALUES('iit43uifmawc',2,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',2.0,1800000014.0,1800000016.0);
INSERT INTO "recovery_attempts" VALUES('iit43uifmawc',3,'retry',NULL,'v1:c035e0b1d4731093','failed','ConnectionRefusedError',4.0,1800000016.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('iit43uifmawc',4,'escalate','retries_exhausted','v1:c035e0b1d4731093','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('7mbsfwmxm4n3',2,'retry',NULL,'yulwlweu5u52','failed','2 of 3 items failed, such as: access denied',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('c32axrz4xrmv',2,'retry',NULL,'v1:7ef71189e22c1937','failed','access denied',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('c32axrz4xrmv',3,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('hclyvkl5nxbg',2,'retry',NULL,'v1:0fe48f2f3f55771e','failed','TimeoutError: no reply',0.0,1800000020.0,1800000020.0);
INSERT INTO "recovery_attempts" VALUES('hclyvkl5nxbg',3,'escalate','outcome_unknown','v1:0fe48f2f3f55771e','asked',NULL,0.0,1800000020.0,NULL);
INSERT INTO "recovery_attempts" VALUES('7mbsfwmxm4n3',3,'escalate','outcome_unknown','yulwlweu5u52','asked',NULL,0.0,1800000020.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('mlwtmc44yci7pmnifix3q7sx56','53uiplv2mvromnfif3q4mkrrxl','parallel','1f20576b-994d-6866-8003-8208b1292e40','a77429ca-fada-5441-9b14-83044be992c8','wire');
INSERT INTO "recovery_doubts" VALUES('3ajxbgsdpdzkj7w6xcrsut3q7x','ysnqydp3gdjamk4o7p35xsnd26','unknown','1f20576b-9cba-6d37-8000-acc511e8fe4e','465e3406-8316-5c03-979c-a51e6c262d47','work');
INSERT INTO "recovery_doubts" VALUES('3ajxbgsdpdzkj7w6xcrsut3q7x','*adqt5v5pkwzhmixr23vllpwacr','unknown','1f20576b-9cba-6d37-8000-acc511e8fe4e','465e3406-8316-5c03-979c-a51e6c262d47','work');
INSERT INTO "recovery_doubts" VALUES('6zcgmraurh54qqo35rebii6qr6','oz4uum7musj35wmx5tvehtqzer','batch','1f20576b-9ba8-656d-8000-85e0293d640f','a758460f-b4f6-57f3-94bc-21c265257af7','load');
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
INSERT INTO "recovery_incidents" VALUES(1,'yqumropony7q','guess','parallel',NULL,'KeyError: ''page''','logic','CODE_ERROR',NULL,'v1:ca9d38df3189120d','The code or its input is wrong. The same call will fail again.','Traceback (most recent call last):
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
KeyError: ''page''','recovering',NULL,1800000000.0,NULL,'pvpamxuzecyl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'6gs5b55uiond','post','parallel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 123, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 155, in _call_tool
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
Failure: access denied','escalated',NULL,1800000000.0,NULL,'pvpamxuzecyl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'cno72sf5zy3l','mail','parallel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 123, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 155, in _call_tool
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
Failure: access denied','escalated',NULL,1800000000.0,NULL,'pvpamxuzecyl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'rnid7moq4jgg','wire','parallel',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 123, in run
  File "[redacted]recovery_engine/kinds/tool/kind.py", line 155, in _call_tool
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
TimeoutError: no reply','escalated',NULL,1800000000.0,NULL,'pvpamxuzecyl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'lzdb5ir2brbl','model','model',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/model_attempt.py", line 49, in send
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langchain/agents/factory.py", line 1527, in _execute_model_sync
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: access denied','escalated',NULL,1800000000.0,NULL,'7767y7fbq4sl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'2awtut6l3pgs','mail','tool node',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','escalated',NULL,1800000000.0,NULL,'mttyz6idqll3',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(7,'c32axrz4xrmv','load','batch',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,1800000020.0,'ufue4xqz5gne',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(8,'hclyvkl5nxbg','load','batch',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
TimeoutError: no reply','escalated',NULL,1800000000.0,1800000020.0,'ufue4xqz5gne',0,0.0,NULL,'{"id": 3}');
INSERT INTO "recovery_incidents" VALUES(9,'7mbsfwmxm4n3','load','batch',NULL,'2 of 3 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'yulwlweu5u52','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/shapes.py", line 95, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'ufue4xqz5gne',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(10,'cta762uyiitr','ship','subgraph',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'pesyg4kdtjvp',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(11,'ollztf3ija3c','work','unknown',NULL,'TimeoutError: no reply','transient','TIMEOUT',NULL,'v1:0fe48f2f3f55771e','','Traceback (most recent call last):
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
TimeoutError: no reply','escalated',NULL,1800000000.0,NULL,'2wp3oylpgebk',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(12,'d4trfwn5aium','read','read',NULL,'503','transient','SERVICE_UNAVAILABLE',503,'v1:ed576ba74eabf904','The service is down or starting. Retry later.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
HTTPStatusError: 503','escalated',NULL,1800000000.0,NULL,'jqnpk7rxr554',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(13,'umebkq63gstr','write','write',NULL,'500','transient','INTERNAL_ERROR',500,'v1:7281faffd53f0f46','The server failed. Retry, and tell its owner if it persists.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
HTTPStatusError: 500','escalated',NULL,1800000006.0,NULL,'xdsqculeqrlt',0,2.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(14,'f5m5bhna3gws','refused','refused',NULL,'ConnectionRefusedError','transient','CONNECTION_REFUSED',NULL,'v1:c035e0b1d4731093','Check that the service is running at that host and port.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/shapes.py", line 74, in <lambda>
  File "[redacted]tests/compatibility/shapes.py", line 69, in work
ConnectionRefusedError: ','escalated',NULL,1800000008.0,NULL,'7cebirbxkoad',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(15,'iit43uifmawc','unsafe','unsafe',NULL,'ConnectionRefusedError','transient','CONNECTION_REFUSED',NULL,'v1:c035e0b1d4731093','Check that the service is running at that host and port.','Traceback (most recent call last):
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
ConnectionRefusedError: ','escalated',NULL,1800000014.0,NULL,'e4ntb57spuey',0,6.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('mlwtmc44yci7pmnifix3q7sx56','parallel',1800000000.0,1800000000.0,'5t6qnpahecweji7t2lw3sp22dz',NULL);
INSERT INTO "recovery_intents" VALUES('v6hu57j4i6rkgku33mbz3awpx6','batch',1800000000.0,1800000000.0,'lukiwcjifaepb7rliyyirzpjp4','load');
INSERT INTO "recovery_intents" VALUES('c2xjbksd2fl3w37rncvcphqpgo','batch',1800000000.0,1800000000.0,'lukiwcjifaepb7rliyyirzpjp4',NULL);
INSERT INTO "recovery_intents" VALUES('ustruoayxrw4q46o6zpvlsk6cb','batch',1800000000.0,1800000000.0,'lukiwcjifaepb7rliyyirzpjp4',NULL);
INSERT INTO "recovery_intents" VALUES('ncmacrymaob4oq7ewz4dkjk3jc','subgraph',1800000000.0,1800000000.0,'oxomq5fpqnrxtpgz4a5ix42otn',NULL);
INSERT INTO "recovery_intents" VALUES('hit3mqup4liq25inly6ikxby4m','subgraph',1800000000.0,1800000000.0,'oxomq5fpqnrxtpgz4a5ix42otn','pack');
INSERT INTO "recovery_intents" VALUES('3ajxbgsdpdzkj7w6xcrsut3q7x','unknown',1800000000.0,1800000000.0,'o37jlqz5pomi2rvsvakvylrdzm',NULL);
INSERT INTO "recovery_intents" VALUES('2udtsf2a7liatenqmdifdk4wcx','unsafe',1800000014.0,1800000014.0,'uklvamw27d34t5x74op5df753b',NULL);
INSERT INTO "recovery_intents" VALUES('xtlomemoburgarcj4cwbj2fa32','unsafe',1800000014.0,1800000014.0,'uklvamw27d34t5x74op5df753b',NULL);
INSERT INTO "recovery_intents" VALUES('3y33uv4ywko2efh4gtw4j5oo7a','unsafe',1800000016.0,1800000016.0,'uklvamw27d34t5x74op5df753b',NULL);
INSERT INTO "recovery_intents" VALUES('qnqcram6nj2sho2mqliras5ifz','unsafe',1800000020.0,1800000020.0,'uklvamw27d34t5x74op5df753b',NULL);
INSERT INTO "recovery_intents" VALUES('6zcgmraurh54qqo35rebii6qr6','batch',1800000020.0,1800000020.0,'lukiwcjifaepb7rliyyirzpjp4',NULL);
INSERT INTO "recovery_intents" VALUES('cwkm5iqkvb4q6gevzxz3n7yqt6','batch',1800000020.0,1800000020.0,'lukiwcjifaepb7rliyyirzpjp4',NULL);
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
INSERT INTO "recovery_questions" VALUES(1,'s3pkjynhrosv','6gs5b55uiond','parallel','open','{"id": "s3pkjynhrosv", "incident_id": "6gs5b55uiond", "type": "error_escalation", "step": "post", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : post\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'post','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pvpamxuzecyl','1f20576b-994d-6866-8003-8208b1292e40','tools:1e17443b-a6a4-6d60-b364-eff9c91f10c0','post','c98f4b89b79f6e5b3e6119bbf85160c5',NULL,1.79876178806262278556e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'dw2erhb42lkp','cno72sf5zy3l','parallel','open','{"id": "dw2erhb42lkp", "incident_id": "cno72sf5zy3l", "type": "error_escalation", "step": "mail", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pvpamxuzecyl','1f20576b-994d-6866-8003-8208b1292e40','tools:fae24356-151a-eba9-f51a-9881319604d2','mail','d979f5e48d99efe99e9ec335310c0e00',NULL,1.79876178806410956384e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'jqc5d46dscgt','rnid7moq4jgg','parallel','open','{"id": "jqc5d46dscgt", "incident_id": "rnid7moq4jgg", "type": "error_escalation", "step": "wire", "thread_id": "parallel", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "TimeoutError: no reply", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:0fe48f2f3f55771e", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : wire\nError       : TimeoutError: no reply\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again.\nIf it did   : Choose B.\nKey         : a77429ca-fada-5441-9b14-83044be992c8\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "a77429ca-fada-5441-9b14-83044be992c8", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'wire','v1:0fe48f2f3f55771e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pvpamxuzecyl','1f20576b-994d-6866-8003-8208b1292e40','tools:529e9be4-1845-b708-7184-dc3435fa593a','wire','c0a75385c955b6c809dc015edc28d958',NULL,1.79876178811116337781e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'ylcaab3g4wq5','lzdb5ir2brbl','model','open','{"id": "ylcaab3g4wq5", "incident_id": "lzdb5ir2brbl", "type": "error_escalation", "step": "model", "thread_id": "model", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : model\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'model','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'7767y7fbq4sl','1f20576b-9af4-67f1-8000-57506463a0e8','model:91ff13a8-5e0d-f6bb-3c3f-6c2bc87c459e','','4953acd7838b07c323e032541c036d32',NULL,1.79876178816345119477e+09,0);
INSERT INTO "recovery_questions" VALUES(5,'3lnjkiwmgyl3','2awtut6l3pgs','tool node','open','{"id": "3lnjkiwmgyl3", "incident_id": "2awtut6l3pgs", "type": "error_escalation", "step": "mail", "thread_id": "tool node", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'mttyz6idqll3','1f20576b-9b4c-62f2-8000-9202a2ce4416','run_tools:ae871cf1-bac7-a9b7-70d9-225e46a69672-admnh4ix','mail','72c75c246908ff3ecdf2ae0151ed2890',NULL,1.79876178820692634585e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'6ukkeopjf4ky','7mbsfwmxm4n3','batch','carried_out','{"id": "6ukkeopjf4ky", "incident_id": "7mbsfwmxm4n3", "type": "partial_success", "step": "load", "thread_id": "batch", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 3 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "yulwlweu5u52", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 1 / 3\nFailed     : 2 items\nWarning    : 1 item may have taken effect. Check before you retry.\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 3: TimeoutError: no reply (outcome unknown)\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000020.0,1800000020.0,NULL,NULL,'load','yulwlweu5u52','retry',NULL,NULL,NULL,NULL,NULL,1798761788908291513,NULL,NULL,NULL,NULL,'ufue4xqz5gne','1f20576b-9ba8-656d-8000-85e0293d640f','load:f526c184-24bb-1eec-752d-f6841e647f75','graphs.<locals>.<lambda>','86ff5469ca046ba56d50c5537c8190bf',NULL,1.79876178826142954828e+09,0);
INSERT INTO "recovery_questions" VALUES(7,'2wmoxjmepcpk','cta762uyiitr','subgraph','open','{"id": "2wmoxjmepcpk", "incident_id": "cta762uyiitr", "type": "error_escalation", "step": "ship", "thread_id": "subgraph", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ship\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'ship','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pesyg4kdtjvp','1f20576b-9c2e-6df4-8000-505b1898b1e0','order:a051d316-97f3-3c75-fe07-1a990618b84c|ship:54d6192d-6c23-52e9-d195-01bee387aa62','graphs.<locals>.node.<locals>.<lambda>','8fbab00b843eafaa437612fd0770882d',NULL,1.7987617883121426105e+09,0);
INSERT INTO "recovery_questions" VALUES(8,'xpyodgokeeer','ollztf3ija3c','unknown','open','{"id": "xpyodgokeeer", "incident_id": "ollztf3ija3c", "type": "error_escalation", "step": "work", "thread_id": "unknown", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "TimeoutError: no reply", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:0fe48f2f3f55771e", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : work\nError       : TimeoutError: no reply\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again.\nIf it did   : Choose B.\nKey         : 465e3406-8316-5c03-979c-a51e6c262d47\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "465e3406-8316-5c03-979c-a51e6c262d47", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'work','v1:0fe48f2f3f55771e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2wp3oylpgebk','1f20576b-9cba-6d37-8000-acc511e8fe4e','work:fb154348-5c0e-361b-a135-49b914b8d456','graphs.<locals>.node.<locals>.<lambda>','78f79273b437165d6f8d74900ca1b86b',NULL,1.79876178835099411008e+09,0);
INSERT INTO "recovery_questions" VALUES(9,'odphdle7bpkr','d4trfwn5aium','read','open','{"id": "odphdle7bpkr", "incident_id": "d4trfwn5aium", "type": "error_escalation", "step": "read", "thread_id": "read", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "503", "category": "transient", "code": "SERVICE_UNAVAILABLE", "fingerprint": "v1:ed576ba74eabf904", "hint": "The service is down or starting. Retry later.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : read\nError       : 503\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : The service is down or starting. Retry later.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06+00:00", "not_before": null, "parked": true, "dependency": "read", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000006.0,NULL,NULL,NULL,NULL,NULL,'read','v1:ed576ba74eabf904',NULL,NULL,NULL,'read',1800000006.0,1800086406.0,NULL,NULL,NULL,NULL,NULL,'jqnpk7rxr554','1f20576b-9ecf-6446-8000-ba37ee476acb','read:9fc060ee-79dd-19ad-47d4-c2aea20a31af','graphs.<locals>.node.<locals>.<lambda>','7c8b75e0da802a69d58d0502532aa02a',NULL,1.79876178861733913424e+09,0);
INSERT INTO "recovery_questions" VALUES(10,'hf2w5dxpzbau','umebkq63gstr','write','open','{"id": "hf2w5dxpzbau", "incident_id": "umebkq63gstr", "type": "error_escalation", "step": "write", "thread_id": "write", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "500", "category": "transient", "code": "INTERNAL_ERROR", "fingerprint": "v1:7281faffd53f0f46", "hint": "The server failed. Retry, and tell its owner if it persists.", "reason": "retries_exhausted", "tried": "retry x2", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : write\nError       : 500\nCategory    : Transient\nTried       : retry x2\nResult      : All retries failed\nHint        : The server failed. Retry, and tell its owner if it persists.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:08+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000008.0,NULL,NULL,NULL,NULL,NULL,'write','v1:7281faffd53f0f46',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'xdsqculeqrlt','1f20576b-9fab-69db-8000-6087d526a551','write:185d8117-b874-5dc9-3854-249b17c8f485','graphs.<locals>.node.<locals>.<lambda>','21fc38c934bd049ef3c5d75ea1f6c87d',NULL,1.79876178869050717349e+09,0);
INSERT INTO "recovery_questions" VALUES(11,'qmh7vwpy37gd','f5m5bhna3gws','refused','open','{"id": "qmh7vwpy37gd", "incident_id": "f5m5bhna3gws", "type": "error_escalation", "step": "refused", "thread_id": "refused", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "ConnectionRefusedError", "category": "transient", "code": "CONNECTION_REFUSED", "fingerprint": "v1:c035e0b1d4731093", "hint": "Check that the service is running at that host and port.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : refused\nError       : ConnectionRefusedError\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : Check that the service is running at that host and port.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:14+00:00", "not_before": null, "parked": true, "dependency": "refused", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000014.0,NULL,NULL,NULL,NULL,NULL,'refused','v1:c035e0b1d4731093',NULL,NULL,NULL,'refused',1800000014.0,1800086414.0,NULL,NULL,NULL,NULL,NULL,'7cebirbxkoad','1f20576b-a047-6b58-8000-ac5a597d829e','refused:2cae2229-f0f4-fbff-8e57-3d4cbb5c8cd8','graphs.<locals>.node.<locals>.<lambda>','00ebaf8373885f218a01f1e746c49b65',NULL,1.79876178873247861856e+09,0);
INSERT INTO "recovery_questions" VALUES(12,'z3nznazlokd7','iit43uifmawc','unsafe','open','{"id": "z3nznazlokd7", "incident_id": "iit43uifmawc", "type": "error_escalation", "step": "unsafe", "thread_id": "unsafe", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "ConnectionRefusedError", "category": "transient", "code": "CONNECTION_REFUSED", "fingerprint": "v1:c035e0b1d4731093", "hint": "Check that the service is running at that host and port.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : unsafe\nError       : ConnectionRefusedError\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : Check that the service is running at that host and port.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:20+00:00", "not_before": null, "parked": true, "dependency": "unsafe", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000020.0,NULL,NULL,NULL,NULL,NULL,'unsafe','v1:c035e0b1d4731093',NULL,NULL,NULL,'unsafe',1800000020.0,1800086420.0,NULL,NULL,NULL,NULL,NULL,'e4ntb57spuey','1f20576b-a0b3-6184-8000-c3c3eba726df','unsafe:f4223f7e-2f8b-3ce8-c9b0-61139c3c3c3a','graphs.<locals>.node.<locals>.<lambda>','89bb816f1b7ad9a1d7c29957d625b13e',NULL,1.798761788801050663e+09,0);
INSERT INTO "recovery_questions" VALUES(13,'k4dgkot5vtwt','7mbsfwmxm4n3','batch','open','{"id": "k4dgkot5vtwt", "incident_id": "7mbsfwmxm4n3", "type": "partial_success", "step": "load", "thread_id": "batch", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 3 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "yulwlweu5u52", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "outcome_unknown", "tried": "retry x2", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 1 / 3\nFailed     : 2 items\nWarning    : 1 item may have taken effect. Check before you retry.\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 3: TimeoutError: no reply (outcome unknown)\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:20+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000020.0,NULL,NULL,NULL,NULL,NULL,'load','yulwlweu5u52',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'ufue4xqz5gne','1f20576b-9ba8-656d-8000-85e0293d640f','load:f526c184-24bb-1eec-752d-f6841e647f75','graphs.<locals>.<lambda>','62d8a5854630b4486916605993d72728',NULL,1798761788.95881,0);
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
INSERT INTO "recovery_runs" VALUES(1,'pvpamxuzecyl','parallel','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'bf3701f88f624c36a2d3362aef52b214',0,0,1,'1f20576b-97eb-61b7-bffe-383ae0530826',1,0,'1f20576b-994d-6866-8003-8208b1292e40','parallel','["cf5u5j", "ea7zgo", "kloyam", "mnlieh", "nbaoq4", "u643no", "uygbx3", "y4mr5x"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration", "lc_agent_name"], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'7767y7fbq4sl','model','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'2bb0eef3c6b848b79add479b21dfda6d',0,0,1,'1f20576b-9ae5-602f-bffe-ecad3fac1a2a',1,0,'1f20576b-9af4-67f1-8000-57506463a0e8','model','["cf5u5j", "ea7zgo", "kloyam", "mnlieh", "nbaoq4", "u643no", "uygbx3", "y4mr5x"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration", "lc_agent_name"], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'mttyz6idqll3','tool node','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'ec9d192cd3bc4e71b84308439a637a13',0,0,1,'1f20576b-9b37-6d43-bffe-107269a4e251',1,0,'1f20576b-9b4c-62f2-8000-9202a2ce4416',NULL,'["2jqf2h", "4x7pyt", "hlbrrw", "nbaoq4", "z5tkdy"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'ufue4xqz5gne','batch','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'4f09f250b4354fc9abf9e1afa81f8755',0,0,1,'1f20576b-9ba0-689c-bffe-163a1cae373a',1,0,'1f20576b-9ba8-656d-8000-85e0293d640f',NULL,'["a77io4", "eph74u", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'pesyg4kdtjvp','subgraph','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'f6c6f5c6d2ad4994a944186c7becbb1e',0,0,1,'1f20576b-9c24-6bd2-bffe-46f993622319',1,0,'1f20576b-9c2e-6df4-8000-505b1898b1e0',NULL,'["a24k6i", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(6,'2wp3oylpgebk','unknown','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'a55a7b98917243378fa8f4bbd8c5bf1a',0,0,1,'1f20576b-9cb0-66ad-bffe-0a3bec1240c2',1,0,'1f20576b-9cba-6d37-8000-acc511e8fe4e',NULL,'["7muuew", "cnchpn", "nbaoq4", "ucme7m"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(7,'jqnpk7rxr554','read','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'dc8500c80d1142febd35fd33b8aeef86',0,0,1,'1f20576b-9ec0-6235-bffe-409de77601b5',1,0,'1f20576b-9ecf-6446-8000-ba37ee476acb',NULL,'["le7td5", "nbaoq4", "y2z5ww"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(8,'xdsqculeqrlt','write','paused',1800000006.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'0895e9656a644d6fa5d1ac29f234bb05',0,0,1,'1f20576b-9f9b-68c9-bffe-af13b93e94ec',1,0,'1f20576b-9fab-69db-8000-6087d526a551',NULL,'["mixgw6", "nbaoq4", "ujkmqa"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(9,'7cebirbxkoad','refused','paused',1800000008.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'3a8f50e69a89450d9ee0f6be00e73133',0,0,1,'1f20576b-a03c-65b0-bffe-7da3a9b74633',1,0,'1f20576b-a047-6b58-8000-ac5a597d829e',NULL,'["4fa42r", "nbaoq4", "uuhbon"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(10,'e4ntb57spuey','unsafe','paused',1800000014.0,NULL,NULL,1,'vjit4h54sczl/22579',NULL,'262f2bbf9f9344cfa5f27afdbb7b663e',0,0,1,'1f20576b-a0a7-69ff-bffe-120dfc9a45be',1,0,'1f20576b-a0b3-6184-8000-c3c3eba726df',NULL,'["7y5432", "chjvkb", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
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
INSERT INTO "recovery_words" VALUES(2,'access denied post parallel');
INSERT INTO "recovery_words" VALUES(3,'access denied mail parallel');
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
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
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
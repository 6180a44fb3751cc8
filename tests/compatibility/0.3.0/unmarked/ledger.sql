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
INSERT INTO "recovery_attempts" VALUES('45bip3sv4bfu',1,'retry',NULL,'v1:8234565be3fd1fa4','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('fs6vgx5h45el',1,'escalate','outcome_unknown','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('4mqmd5glzspd',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('4mqmd5glzspd',2,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',2.0,1800000000.0,1800000002.0);
INSERT INTO "recovery_attempts" VALUES('4mqmd5glzspd',3,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',4.0,1800000002.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('4mqmd5glzspd',4,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('bdyfylvu23tr',1,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('chjaz7hsthgj',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('7ytub7igawsr',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('dreg6f5w4bl6',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('klp3yjh6pzwm',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('fyhpmrfbeq2e',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('z4mk3p4ohe54',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('72m4nsogcydx',1,'escalate','permanent','wuaypl3ywe2c','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('fpdzdw74x7q3',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('fpdzdw74x7q3',2,'retry',NULL,'v1:bc7073a1ffc7462a','waiting',NULL,2.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('jg6kvyyr3vfk',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('spov3c5ufsid',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('anvwr2hckgn7',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('te3kjqzgcfxh',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('mozbzhs4iakm',1,'escalate','retry','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('mozbzhs4iakm',2,'retry',NULL,'wuaypl3ywe2c','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('anvwr2hckgn7',2,'retry',NULL,'v1:7ef71189e22c1937','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('xsyaq3rsix2o',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('xsyaq3rsix2o',2,'undo','Undone: car. Not undone: hotel, flight.','v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('bkvjji5vvqev',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('berswi4uzks4iyyczktyhucrbg','hqtw3rqdl6ft4qmwmsbekcov7m','in doubt','1f2056ef-2b36-6326-8000-db63ba64d6f0','11e021d5-17cf-5eeb-9d12-dc9937116c22','pay');
INSERT INTO "recovery_doubts" VALUES('berswi4uzks4iyyczktyhucrbg','*sniiollrfijhysknpxbv4rvqxs','in doubt','1f2056ef-2b36-6326-8000-db63ba64d6f0','11e021d5-17cf-5eeb-9d12-dc9937116c22','pay');
INSERT INTO "recovery_doubts" VALUES('zrbsburjbguoe3gw7pvgbremje','2zvjnxqwill22fezaud3cnlt4r','in an unsafe call','1f2056ef-a524-6cf3-8000-9fc4c46459a8','34342e31-5ae1-5c33-95c8-12c9381d61c7','in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('zrbsburjbguoe3gw7pvgbremje','*dshseih5nk5vqagt2xj4trmxyt','in an unsafe call','1f2056ef-a524-6cf3-8000-9fc4c46459a8','34342e31-5ae1-5c33-95c8-12c9381d61c7','in an unsafe call 1');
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
INSERT INTO "recovery_incidents" VALUES(1,'45bip3sv4bfu','spin',NULL,NULL,'The spindle sulks','transient','TEMPORARY_FAILURE',NULL,'v1:8234565be3fd1fa4','The condition should pass. Retry.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/kit.py", line 39, in __call__
Exception: The spindle sulks','recovered',NULL,1800000000.0,1800000000.0,NULL,0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'fs6vgx5h45el','pay','in doubt',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/unmarked.py", line 50, in pay
  File "[redacted]tests/compatibility/unmarked.py", line 45, in strike
Failure: the service is busy','escalated',NULL,1800000000.0,NULL,'ro62mvuhm7bg',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'4mqmd5glzspd','model','model down',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/model_attempt.py", line 49, in send
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]recovery_engine/agents/chat/calling.py", line 196, in _invoke
  File "[redacted]recovery_engine/agents/chat/calling.py", line 248, in _unparsed
  File "[redacted]recovery_engine/agents/chat/calling.py", line 194, in _invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: the service is busy','escalated',NULL,1800000000.0,1800000006.0,'qretzh6pvv4q',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'bdyfylvu23tr','write','model down',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/model/kind.py", line 208, in run
  File "[redacted]recovery_engine/agents/model_attempt.py", line 49, in send
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]recovery_engine/agents/chat/calling.py", line 196, in _invoke
  File "[redacted]recovery_engine/agents/chat/calling.py", line 248, in _unparsed
  File "[redacted]recovery_engine/agents/chat/calling.py", line 194, in _invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/agents/kit.py", line 38, in _generate
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/model_attempt.py", line 49, in send
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]recovery_engine/agents/chat/calling.py", line 196, in _invoke
  File "[redacted]recovery_engine/agents/chat/calling.py", line 248, in _unparsed
  File "[redacted]recovery_engine/agents/chat/calling.py", line 194, in _invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: the service is busy','escalated',NULL,1800000006.0,NULL,'qretzh6pvv4q',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'chjaz7hsthgj','ship','typed at',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/unmarked.py", line 53, in ship
  File "[redacted]tests/compatibility/unmarked.py", line 45, in strike
Failure: access denied','escalated',NULL,1800000000.0,NULL,'bbqgwsqyk2ax',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'7ytub7igawsr','second interrupt 0','second interrupt',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'ljvv65c3ecfn',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(7,'dreg6f5w4bl6','finished task 0','finished task',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'xbdet5qsfvkl',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(8,'klp3yjh6pzwm','task asks 0','task asks',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'phcgugu3miyo',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(9,'fyhpmrfbeq2e','mail','task asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 212, in mail
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL,'phcgugu3miyo',0,0.0,NULL,'{"input": 1}');
INSERT INTO "recovery_incidents" VALUES(10,'z4mk3p4ohe54','batch asks 0','batch asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0,'tekuluf6vs5o',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(11,'72m4nsogcydx','batch asks 0','batch asks',NULL,'1 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL,'tekuluf6vs5o',NULL,NULL,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(12,'fpdzdw74x7q3','waiting 0','waiting',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'nuqoryy2ptdo',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(13,'jg6kvyyr3vfk','in an unsafe call 0','in an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'fp5s3lxkenml',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(14,'spov3c5ufsid','after an unsafe call 0','after an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'6sgxjj4l7cpf',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(15,'anvwr2hckgn7','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovered',NULL,1800000000.0,1800000000.0,'5ixy5lcmjpbj',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(16,'te3kjqzgcfxh','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0,'5ixy5lcmjpbj',0,0.0,NULL,'{"id": 3}');
INSERT INTO "recovery_incidents" VALUES(17,'mozbzhs4iakm','batch round 0','batch round',NULL,'2 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL,'5ixy5lcmjpbj',NULL,NULL,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(18,'xsyaq3rsix2o','undo asks 3','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL,'ehi4m4p7yxoj',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(19,'bkvjji5vvqev','undo hotel','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/undo.py", line 30, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/midway.py", line 296, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 308, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL,'ehi4m4p7yxoj',0,0.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('w5arq5s7zdi5ooez7tjxmz2gfj','task asks',1800000000.0,1800000000.0,'jbh6wshcnyecyrd5ctz2vkf6nd',NULL);
INSERT INTO "recovery_intents" VALUES('xflqzm36y7ahl6p5nubpxbvemt','task asks',1800000000.0,1800000000.0,'jbh6wshcnyecyrd5ctz2vkf6nd',NULL);
INSERT INTO "recovery_intents" VALUES('zktwtcfgfqqopg2vnumetzveqe','task asks',1800000000.0,1800000000.0,'jbh6wshcnyecyrd5ctz2vkf6nd','pay');
INSERT INTO "recovery_intents" VALUES('t7tzlzrd6tm6wx65hyajlcumfk','in an unsafe call',1800000000.0,1800000000.0,'hnchgrgf5cp2hv3kj5ulflvvnv',NULL);
INSERT INTO "recovery_intents" VALUES('5sqnyrtxtr627uo4zlh2pzsgyf','in an unsafe call',1800000000.0,1800000000.0,'hnchgrgf5cp2hv3kj5ulflvvnv',NULL);
INSERT INTO "recovery_intents" VALUES('zrbsburjbguoe3gw7pvgbremje','in an unsafe call',1800000000.0,NULL,'hnchgrgf5cp2hv3kj5ulflvvnv',NULL);
INSERT INTO "recovery_intents" VALUES('ki3caijuw3ykzdvr4wd7g6rglw','after an unsafe call',1800000000.0,1800000000.0,'nexvqrks5gb3uczhblal3iug47',NULL);
INSERT INTO "recovery_intents" VALUES('p3rmq3l2w3pqu7xingqitagnw3','after an unsafe call',1800000000.0,1800000000.0,'nexvqrks5gb3uczhblal3iug47',NULL);
INSERT INTO "recovery_intents" VALUES('3iiy7cmw4qsg6mq675cddovold','after an unsafe call',1800000000.0,1800000000.0,'nexvqrks5gb3uczhblal3iug47','after an unsafe call 1');
INSERT INTO "recovery_intents" VALUES('67c7c2yhppayfje26drqh7rk4l','undo asks',1800000000.0,1800000000.0,'uzgc7uog6lplix2lsgxewruawn',NULL);
INSERT INTO "recovery_intents" VALUES('ibyacdsnvdc6qhw2oou4pmeuts','undo asks',1800000000.0,1800000000.0,'uzgc7uog6lplix2lsgxewruawn',NULL);
INSERT INTO "recovery_intents" VALUES('cbcismd5nymnrdbw3jf33onwdj','undo asks',1800000000.0,1800000000.0,'uzgc7uog6lplix2lsgxewruawn',NULL);
INSERT INTO "recovery_intents" VALUES('6p7ylnql4uqju3r2qzgyhxevfb','undo asks',1800000000.0,1800000000.0,'uzgc7uog6lplix2lsgxewruawn',NULL);
INSERT INTO "recovery_intents" VALUES('ngcuyx6wk7ixjyggciqxcd77bk','undo asks',1800000000.0,1800000000.0,'uzgc7uog6lplix2lsgxewruawn',NULL);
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
INSERT INTO "recovery_outages" VALUES('Model',2,1,0,1800000066.0,0.0);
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
INSERT INTO "recovery_questions" VALUES(1,'w7hgxpzugw3c','fs6vgx5h45el','in doubt','open','{"id": "w7hgxpzugw3c", "incident_id": "fs6vgx5h45el", "type": "error_escalation", "step": "pay", "thread_id": "in doubt", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : pay\nError       : the service is busy\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again. If it did, choose B.\nSeen        : append to books.txt\nKey         : 11e021d5-17cf-5eeb-9d12-dc9937116c22\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": ["append to books.txt"], "unsafe": true, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": "11e021d5-17cf-5eeb-9d12-dc9937116c22", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'pay','v1:bc7073a1ffc7462a',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'ro62mvuhm7bg','1f2056ef-2b36-6326-8000-db63ba64d6f0','pay:15edac95-3cd7-8b6a-c88d-89548c776ac1','graph.<locals>.pay','0a519c3fa835d0a979ed7c907f081633',NULL,1.79875844793969416621e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'m4ue5yjp45kr','bdyfylvu23tr','model down','open','{"id": "m4ue5yjp45kr", "incident_id": "bdyfylvu23tr", "type": "error_escalation", "step": "write", "thread_id": "model down", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "The service is out of capacity. Retry later, or use another.", "reason": "retries_exhausted", "tried": "retry x3 (in model)", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : write\nError       : the service is busy\nCategory    : Transient\nTried       : retry x3 (in model)\nResult      : All retries failed\nHint        : The service is out of capacity. Retry later, or use another.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06+00:00", "not_before": null, "parked": true, "dependency": "Model", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000006.0,NULL,NULL,NULL,NULL,NULL,'write','v1:bc7073a1ffc7462a',NULL,NULL,NULL,'Model',1800000006.0,1800086406.0,NULL,NULL,NULL,NULL,NULL,'qretzh6pvv4q','1f2056ef-4ee5-6b6b-8002-bca722df5b6d','write:e8699367-60c6-ece3-5b47-fbb8a4e679d0','graph.<locals>.write','4285502b78d9e7a694d6edc4aa4bd187',NULL,1.79875845174356508251e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'htjs34s77blf','chjaz7hsthgj','typed at','open','{"id": "htjs34s77blf", "incident_id": "chjaz7hsthgj", "type": "error_escalation", "step": "ship", "thread_id": "typed at", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ship\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'ship','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'bbqgwsqyk2ax','1f2056ef-56f9-619a-8001-8b9f4477f638','ship:a962c358-b0fe-7d14-d062-583401704fdb','graph.<locals>.ship','27c41410675e2205eb8bdfcdcd0dd413',NULL,1.79875845247090363505e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'txyc4wp47wnh','fyhpmrfbeq2e','task asks','open','{"id": "txyc4wp47wnh", "incident_id": "fyhpmrfbeq2e", "type": "error_escalation", "step": "mail", "thread_id": "task asks", "call": "{\"input\": 1}", "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nCall        : {\"input\": 1}\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'phcgugu3miyo','1f2056ef-7aef-60b8-8000-c525a1a1a326','task asks 0:f89633e4-920b-3dfb-7140-cba887bd89cf|mail:64cdf283-6a6e-7839-590e-a4d7e31c63c8','_.<locals>.mail','e503290064d2ab27a43864051f191876',NULL,1.7987584571656219959e+09,0);
INSERT INTO "recovery_questions" VALUES(5,'z6tze6aqpyzk','72m4nsogcydx','batch asks','open','{"id": "z6tze6aqpyzk", "incident_id": "72m4nsogcydx", "type": "partial_success", "step": "batch asks 0", "thread_id": "batch asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "1 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 3 / 4\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'batch asks 0','wuaypl3ywe2c',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'tekuluf6vs5o','1f2056ef-8baf-6ab6-8000-e0388d8f1022','batch asks 0:fdcefa41-df42-94eb-33b2-ec5f8beab4e3','_.<locals>.<lambda>','2f66e0a30756a8b46cf5a398e84a4b8b',NULL,1.79875845855299592015e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'nlihfm5u6xw4','mozbzhs4iakm','batch round','carried_out','{"id": "nlihfm5u6xw4", "incident_id": "mozbzhs4iakm", "type": "partial_success", "step": "batch round 0", "thread_id": "batch round", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 2 / 4\nFailed     : 2 items\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n  - 3: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'batch round 0','wuaypl3ywe2c','retry',NULL,NULL,NULL,NULL,NULL,1798758464447079139,NULL,NULL,NULL,NULL,'5ixy5lcmjpbj','1f2056ef-c261-61b2-8000-c48956624a15','batch round 0:ccf53b6d-81dd-12c2-d8b5-6dc1b8c07dbf','_.<locals>.<lambda>','5dc1e5ec8b465c96d1e60c30842f5c43',NULL,1.79875846426192736622e+09,0);
INSERT INTO "recovery_questions" VALUES(7,'vflrforgkxc2','xsyaq3rsix2o','undo asks','carried_out','{"id": "vflrforgkxc2", "incident_id": "xsyaq3rsix2o", "type": "error_escalation", "step": "undo asks 3", "thread_id": "undo asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo asks 3\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'undo asks 3','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798758466249834772,NULL,NULL,NULL,NULL,'ehi4m4p7yxoj','1f2056ef-d6ae-6d13-8003-7d5b6dd83884','undo asks 3:6629ea07-6df1-4a1e-63db-9affa0c3a028','Shop.node.<locals>.<lambda>','24f181b08616ac152be9ab7ea673d2ae',NULL,1.798758466026168108e+09,0);
INSERT INTO "recovery_questions" VALUES(8,'e5istueak4j6','bkvjji5vvqev','undo asks','open','{"id": "e5istueak4j6", "incident_id": "bkvjji5vvqev", "type": "error_escalation", "step": "undo hotel", "thread_id": "undo asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "C", "action": "skip", "label": "Leave this one; go on to the next undo"}, {"key": "D", "action": "stop", "label": "Stop, and leave the rest as they are"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo hotel\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  C) Leave this one; go on to the next undo\n  D) Stop, and leave the rest as they are\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'undo hotel','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'ehi4m4p7yxoj','1f2056ef-d6ae-6d13-8003-7d5b6dd83884','undo asks 3:6629ea07-6df1-4a1e-63db-9affa0c3a028|168501877517653889','Shop.node.<locals>.<lambda>','15d0c5a3bd73b2ecacc8921e428d3b26','xsyaq3rsix2o',1.79875846641211104394e+09,0);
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
INSERT INTO "recovery_runs" VALUES(1,'ro62mvuhm7bg','in doubt','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2195',NULL,'94cb21284d834373ba0861c4cbeeb552',0,0,1,'1f2056ef-2a70-68de-bffe-eea8cf735a5e',1,0,'1f2056ef-2b36-6326-8000-db63ba64d6f0',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'zwfudh4rxjbm','killed paying','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2393','recovery-process:e483b3b0549c4cf8a49ae68775a22190','18b5e9ea4e6647c98da89e587b75845e',0,0,1,'1f2056ef-34cc-618d-bffe-f60a74e3f66a',1,0,'1f2056ef-351c-6db8-bfff-f538597b3c6a',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'i7bffy5ayv6c','killed after paying','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2467','recovery-process:d9bcb026cb9c4a2681c2a6f9a6055df8','3c5f3bf3b4b14ddda367f93ffe9fc1a9',0,0,1,'1f2056ef-3ed2-60a0-bffe-9e986da895d9',1,0,'1f2056ef-3f2a-6efc-bfff-1d82193ced0a',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'qretzh6pvv4q','model down','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2525',NULL,'844940e79ffc4afa8a129a31969f8365',0,0,1,'1f2056ef-495f-61e8-bffe-f246d643eca5',1,0,'1f2056ef-4ee5-6b6b-8002-bca722df5b6d',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'bbqgwsqyk2ax','typed at','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2625',NULL,'8b25dc4704604ce486806862e214a875',0,0,1,'1f2056ef-5321-6676-bffe-0ab00fade183',1,0,'1f2056ef-56f9-619a-8001-8b9f4477f638',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(6,'ljvv65c3ecfn','second interrupt','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2667',NULL,'811e6d8a9b2f4a3a9ec895cfa060afdf',0,0,1,'1f2056ef-5b33-6620-bffe-b8356fae917d',1,0,'1f2056ef-5be4-6ed8-8000-b20a178f2678',NULL,'["i2w32k", "nbaoq4", "ozrw7t"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(7,'xbdet5qsfvkl','finished task','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2724',NULL,'c4988ae988284704996b21fa7e544808',0,0,1,'1f2056ef-69bb-6afb-bffe-c9a1536a9026',1,0,'1f2056ef-6aa0-6afe-8000-f5ae6fb99539',NULL,'["ilabge", "nbaoq4", "nfgpi7"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(8,'phcgugu3miyo','task asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2806',NULL,'5e77d0c6ef9f4430bca531383b521ad1',0,0,1,'1f2056ef-79c9-6e3c-bffe-a563a62316cc',1,0,'1f2056ef-7aef-60b8-8000-c525a1a1a326',NULL,'["3grs7v", "hoj6p5", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(9,'tekuluf6vs5o','batch asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/2928',NULL,'3039167372d94c2ba6abc36b432ca581',0,0,1,'1f2056ef-8aef-68fe-bffe-fe93cd4cdd19',1,0,'1f2056ef-8baf-6ab6-8000-e0388d8f1022',NULL,'["f63slj", "nbaoq4", "ovzeqf"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(10,'nuqoryy2ptdo','waiting','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/3018','recovery-process:f2b5cc1c5f864265aaad3e4cb8214619','121503a113534f1ea614f23c884dc8b2',0,0,1,'1f2056ef-970f-61fd-bffe-851f48492d5a',1,0,'1f2056ef-97d3-61c3-bfff-37babe0b9f9f',NULL,'["2uckec", "mx6jg2", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(11,'fp5s3lxkenml','in an unsafe call','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/3152','recovery-process:c42161e0100044959b34b0165e78547e','b0f679e323e548bd9ea35df49c631c32',0,0,1,'1f2056ef-a4ac-61c4-bffe-c6ee8a033de4',1,0,'1f2056ef-a513-69f5-bfff-849418205ea5',NULL,'["ipsox3", "nbaoq4", "niqn2b"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(12,'6sgxjj4l7cpf','after an unsafe call','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/3242','recovery-process:64f181f0d92e46da8cc0de0c2eb088d3','fe251ccd34ea4d4bb562c7f14015728b',0,0,1,'1f2056ef-b125-6533-bffe-fe60648620a0',1,0,'1f2056ef-b1c2-6567-bfff-c70f7fbf26cb',NULL,'["nbaoq4", "qgjb4s", "sphqwd"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(13,'5ixy5lcmjpbj','batch round','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/3371','recovery-process:123a3bc0d9e747609ee0a5f17eb48688','06153aaa73824b859988229dec5efa93',0,0,1,'1f2056ef-c15a-6ea2-bffe-01c7c2674619',1,0,'1f2056ef-c261-61b2-8000-c48956624a15',NULL,'["4qqaje", "nbaoq4", "xuzqye"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(14,'ehi4m4p7yxoj','undo asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/3516',NULL,'83f595b5d86a449c9c8f3a3c377a4a6f',0,0,1,'1f2056ef-d1bf-6073-bffe-ad1a3c6eeb07',1,0,'1f2056ef-d6ae-6d13-8003-7d5b6dd83884',NULL,'["2ckoc6", "6qe5vh", "6rzz2t", "eisoya", "nbaoq4", "qis4km", "tn66zq", "w5ippl", "wbwxop"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
CREATE TABLE recovery_totals (
	minute DOUBLE NOT NULL, 
	step TEXT NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute, step)
);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'pay',3);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'ship',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'batch asks 0',3);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'car',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'flight',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'hotel',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'undo car',1);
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
INSERT INTO "recovery_verdicts" VALUES('v1:8234565be3fd1fa4','unknown',1800000000.0,'replied','transient',NULL);
CREATE TABLE recovery_version (version_num VARCHAR(32) NOT NULL, CONSTRAINT recovery_version_pkc PRIMARY KEY (version_num));
INSERT INTO "recovery_version" VALUES('0010');
CREATE TABLE recovery_words (
	incident_seq INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (incident_seq)
);
INSERT INTO "recovery_words" VALUES(1,'the spindle sulks spin');
INSERT INTO "recovery_words" VALUES(2,'the service is busy pay in doubt');
INSERT INTO "recovery_words" VALUES(3,'the service is busy model down');
INSERT INTO "recovery_words" VALUES(4,'the service is busy write model down');
INSERT INTO "recovery_words" VALUES(5,'access denied ship typed at');
INSERT INTO "recovery_words" VALUES(6,'the service is busy second interrupt 0');
INSERT INTO "recovery_words" VALUES(7,'the service is busy finished task 0');
INSERT INTO "recovery_words" VALUES(8,'the service is busy task asks 0');
INSERT INTO "recovery_words" VALUES(9,'access denied mail task asks {"input": 1}');
INSERT INTO "recovery_words" VALUES(10,'access denied batch asks 0 {"id": 2}');
INSERT INTO "recovery_words" VALUES(11,'1 of 4 items failed, such as: access denied batch asks 0');
INSERT INTO "recovery_words" VALUES(12,'the service is busy waiting 0');
INSERT INTO "recovery_words" VALUES(13,'the service is busy in an unsafe call 0');
INSERT INTO "recovery_words" VALUES(14,'the service is busy after an unsafe call 0');
INSERT INTO "recovery_words" VALUES(15,'access denied batch round 0 {"id": 2}');
INSERT INTO "recovery_words" VALUES(16,'access denied batch round 0 {"id": 3}');
INSERT INTO "recovery_words" VALUES(17,'2 of 4 items failed, such as: access denied batch round 0');
INSERT INTO "recovery_words" VALUES(18,'access denied undo asks 3');
INSERT INTO "recovery_words" VALUES(19,'access denied undo hotel asks');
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
INSERT INTO "recovery_writes" VALUES('rjeszojfxc73tepdh723jnjwoh','zwfudh4rxjbm','pay','append to books.txt',NULL,'guard','1af6656d-cc1b-5008-a89d-05b72e02859a','["*sniiollrfijhysknpxbv4rvqxs"]','jaqn7tzrauiinjwmxb3jqkzftw@0','pay/pay','1f2056ef-3800-668a-8000-f426b60a58a6','["", "1f2056ef-3800-668a-8000-f426b60a58a6", "6a88f1da-306e-b9a3-533c-5406bfdb6acf"]',0);
INSERT INTO "recovery_writes" VALUES('epitwna5dc5ypugbl464xdgxf4','i7bffy5ayv6c','pay','append to books.txt',NULL,'guard','4220fb9b-c4d7-5410-936c-ed7b695ccbac','["*sniiollrfijhysknpxbv4rvqxs"]','6vj5l2czbuixailma5lf7zmo2c@0','pay/pay','1f2056ef-425a-613e-8000-66a9df58c1e6','["", "1f2056ef-425a-613e-8000-66a9df58c1e6", "99aae8d6-e1c8-052d-618e-781177b4450d"]',1);
INSERT INTO "recovery_writes" VALUES('zrbsburjbguoe3gw7pvgbremje','fp5s3lxkenml','in an unsafe call 1','step in an unsafe call 1',NULL,'intent','34342e31-5ae1-5c33-95c8-12c9381d61c7','["2zvjnxqwill22fezaud3cnlt4r", "*dshseih5nk5vqagt2xj4trmxyt"]','','','1f2056ef-a524-6cf3-8000-9fc4c46459a8','["in an unsafe call 0:2aeb2a73-1d07-4159-780a-b13ad9ee32fe|220510111717594827", "1f2056ef-a9ae-6b61-8001-ccaaa2bdd5d9", "442cbf2e-e339-60c3-1a79-f1a5b5c0806f"]',0);
INSERT INTO "recovery_writes" VALUES('3iiy7cmw4qsg6mq675cddovold','6sgxjj4l7cpf','after an unsafe call 1','step after an unsafe call 1',NULL,'intent','9071303f-fea7-5b61-af3e-c4dd2ab24804','["2kndps3hkjj7fv6gfplzgmwcrx", "*zm5o4gubdbkynxbtfnhq4avrul"]','','','1f2056ef-b1df-6e76-8000-73fbf1012f7e','["after an unsafe call 0:3f9d8ccd-b607-2f6e-8c7a-0b2658db88a0|188871012221624350", "1f2056ef-b792-6497-8001-9742de03a1dc", "ce307796-58fc-38b0-6e2c-921b0f80f4f4"]',1);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_later_faults_by_category ON recovery_later_faults (category);
CREATE INDEX recovery_later_faults_by_fingerprint ON recovery_later_faults (fingerprint);
CREATE INDEX recovery_attempts_by_fingerprint ON recovery_attempts (fingerprint, strategy, outcome, started_at);
CREATE UNIQUE INDEX recovery_questions_by_id ON recovery_questions (id);
CREATE INDEX recovery_questions_by_run_id ON recovery_questions (run_id);
CREATE INDEX recovery_questions_by_dependency ON recovery_questions (dependency, status, wake_at, seq);
CREATE INDEX recovery_questions_by_automatic_at ON recovery_questions (automatic_at);
CREATE INDEX recovery_questions_backlog ON recovery_questions (status, fingerprint, parked_until, held_at, seq);
CREATE INDEX recovery_questions_by_incident_id ON recovery_questions (incident_id);
CREATE INDEX recovery_questions_by_parked_until ON recovery_questions (parked_until);
CREATE INDEX recovery_questions_by_fingerprint ON recovery_questions (fingerprint, status, seq);
CREATE INDEX recovery_questions_by_sending ON recovery_questions (sending);
CREATE INDEX recovery_questions_by_thread_id ON recovery_questions (thread_id);
CREATE INDEX recovery_questions_by_step ON recovery_questions (step, status, seq);
CREATE INDEX recovery_questions_by_status ON recovery_questions (status, seq);
CREATE INDEX recovery_questions_by_choice ON recovery_questions (choice, thread_id);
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
CREATE INDEX ix_recovery_a2a_tasks_changed_ns ON recovery_a2a_tasks (changed_ns);
CREATE INDEX ix_recovery_a2a_tasks_context_id ON recovery_a2a_tasks (context_id);
CREATE INDEX ix_recovery_a2a_messages_task_id ON recovery_a2a_messages (task_id);
COMMIT;
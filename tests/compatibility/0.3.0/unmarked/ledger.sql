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
INSERT INTO "recovery_attempts" VALUES('mgj5jlvukvdu',1,'retry',NULL,'v1:8234565be3fd1fa4','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('wpk252j3c44p',1,'escalate','outcome_unknown','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('zdgept4sdybj',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('zdgept4sdybj',2,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',2.0,1800000000.0,1800000002.0);
INSERT INTO "recovery_attempts" VALUES('zdgept4sdybj',3,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',4.0,1800000002.0,1800000006.0);
INSERT INTO "recovery_attempts" VALUES('zdgept4sdybj',4,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('vof24uzemxnb',1,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1800000006.0,NULL);
INSERT INTO "recovery_attempts" VALUES('oq2vpatmfrif',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('vpshmqxcnrnz',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('uetiah7gm5hg',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('zf66lf4fhk4c',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('2qvegwkryiya',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('folet52kia52',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('v73xa3g7dbbv',1,'escalate','permanent','wuaypl3ywe2c','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('7kv4bwbiizox',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('7kv4bwbiizox',2,'retry',NULL,'v1:bc7073a1ffc7462a','waiting',NULL,2.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('veusyekhh3s7',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('2vwmeobg5u2n',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('5xobtrfjbl54',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('a26unlzotx3i',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('5p7ip6yff3w7',1,'escalate','retry','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('5p7ip6yff3w7',2,'retry',NULL,'wuaypl3ywe2c','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('5xobtrfjbl54',2,'retry',NULL,'v1:7ef71189e22c1937','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('7sb4kh6wgvue',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('7sb4kh6wgvue',2,'undo','Undone: car. Not undone: hotel, flight.','v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rxdl6rmittag',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('gk4xzxocrtw52ff6xuqwjzqa7e','sxnn6yfsty42yzwuekelmelme7','in doubt','1f20576c-1098-65e7-8000-85624bc6cc29','b47777ae-4737-5acc-a14b-9654ae8c6c7a','pay');
INSERT INTO "recovery_doubts" VALUES('gk4xzxocrtw52ff6xuqwjzqa7e','*sniiollrfijhysknpxbv4rvqxs','in doubt','1f20576c-1098-65e7-8000-85624bc6cc29','b47777ae-4737-5acc-a14b-9654ae8c6c7a','pay');
INSERT INTO "recovery_doubts" VALUES('bqv2p6l6n6xcywgwqh5mrlqqck','2zvjnxqwill22fezaud3cnlt4r','in an unsafe call','1f20576c-50ef-6b5a-8000-2b849da2a1b0','e7399a1e-63c4-5518-a5cb-9a1664de4cef','in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('bqv2p6l6n6xcywgwqh5mrlqqck','*dshseih5nk5vqagt2xj4trmxyt','in an unsafe call','1f20576c-50ef-6b5a-8000-2b849da2a1b0','e7399a1e-63c4-5518-a5cb-9a1664de4cef','in an unsafe call 1');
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
INSERT INTO "recovery_incidents" VALUES(1,'mgj5jlvukvdu','spin',NULL,NULL,'The spindle sulks','transient','TEMPORARY_FAILURE',NULL,'v1:8234565be3fd1fa4','The condition should pass. Retry.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/kit.py", line 39, in __call__
Exception: The spindle sulks','recovered',NULL,1800000000.0,1800000000.0,NULL,0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'wpk252j3c44p','pay','in doubt',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/unmarked.py", line 50, in pay
  File "[redacted]tests/compatibility/unmarked.py", line 45, in strike
Failure: the service is busy','escalated',NULL,1800000000.0,NULL,'cx7ibt2x2siq',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'zdgept4sdybj','model','model down',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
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
Failure: the service is busy','escalated',NULL,1800000000.0,1800000006.0,'6n7mpj6up4hk',0,6.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'vof24uzemxnb','write','model down',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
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
Failure: the service is busy','escalated',NULL,1800000006.0,NULL,'6n7mpj6up4hk',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'oq2vpatmfrif','ship','typed at',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/unmarked.py", line 53, in ship
  File "[redacted]tests/compatibility/unmarked.py", line 45, in strike
Failure: access denied','escalated',NULL,1800000000.0,NULL,'lt4o2pbehoyd',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'vpshmqxcnrnz','second interrupt 0','second interrupt',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'qqvhuszwyifh',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(7,'uetiah7gm5hg','finished task 0','finished task',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'v5pudhgtgdkx',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(8,'zf66lf4fhk4c','task asks 0','task asks',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'qi5wxlkono66',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(9,'2qvegwkryiya','mail','task asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 212, in mail
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL,'qi5wxlkono66',0,0.0,NULL,'{"input": 1}');
INSERT INTO "recovery_incidents" VALUES(10,'folet52kia52','batch asks 0','batch asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0,'7psjo4pzylk2',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(11,'v73xa3g7dbbv','batch asks 0','batch asks',NULL,'1 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','escalated',NULL,1800000000.0,NULL,'7psjo4pzylk2',NULL,NULL,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(12,'7kv4bwbiizox','waiting 0','waiting',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'ui67fxmwlwa3',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(13,'veusyekhh3s7','in an unsafe call 0','in an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'pkubiabi6rqr',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(14,'2vwmeobg5u2n','after an unsafe call 0','after an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL,'xtnd3oipye2v',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(15,'5xobtrfjbl54','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','recovered',NULL,1800000000.0,1800000000.0,'kws6lkjfngzz',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(16,'a26unlzotx3i','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0,'kws6lkjfngzz',0,0.0,NULL,'{"id": 3}');
INSERT INTO "recovery_incidents" VALUES(17,'5p7ip6yff3w7','batch round 0','batch round',NULL,'2 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','recovering',NULL,1800000000.0,NULL,'kws6lkjfngzz',NULL,NULL,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(18,'7sb4kh6wgvue','undo asks 3','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL,'djlccsjyzonp',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(19,'rxdl6rmittag','undo hotel','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
Failure: access denied','escalated',NULL,1800000000.0,NULL,'djlccsjyzonp',0,0.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('m4ml4qutzn5vvib3jjviinbxyg','task asks',1800000000.0,1800000000.0,'fv6x5c3z7lr3cs2me762lgjolr',NULL);
INSERT INTO "recovery_intents" VALUES('5oibf67jumaj7adgjrkbtgiam7','task asks',1800000000.0,1800000000.0,'fv6x5c3z7lr3cs2me762lgjolr',NULL);
INSERT INTO "recovery_intents" VALUES('awnsqxvwjlcae7uexihjxndivj','task asks',1800000000.0,1800000000.0,'fv6x5c3z7lr3cs2me762lgjolr','pay');
INSERT INTO "recovery_intents" VALUES('6odmj5dg2tvpz4itj5xl5ck67e','in an unsafe call',1800000000.0,1800000000.0,'npw6pznerzlt2odigf7o7jweuw',NULL);
INSERT INTO "recovery_intents" VALUES('bpeg7vki5aktiwxsrviuq7pv7p','in an unsafe call',1800000000.0,1800000000.0,'npw6pznerzlt2odigf7o7jweuw',NULL);
INSERT INTO "recovery_intents" VALUES('bqv2p6l6n6xcywgwqh5mrlqqck','in an unsafe call',1800000000.0,NULL,'npw6pznerzlt2odigf7o7jweuw',NULL);
INSERT INTO "recovery_intents" VALUES('uuvmf37symxt23y7w4rgsjb3ou','after an unsafe call',1800000000.0,1800000000.0,'f7vmm7s4uixwqtqysaw42uiqyl',NULL);
INSERT INTO "recovery_intents" VALUES('td4cyjb7qqofxn5e4exkgsld5n','after an unsafe call',1800000000.0,1800000000.0,'f7vmm7s4uixwqtqysaw42uiqyl',NULL);
INSERT INTO "recovery_intents" VALUES('waqahpzudxanezqhxlzcvk6fyi','after an unsafe call',1800000000.0,1800000000.0,'f7vmm7s4uixwqtqysaw42uiqyl','after an unsafe call 1');
INSERT INTO "recovery_intents" VALUES('udlwiqinzkvk5u573s4v4fbuef','undo asks',1800000000.0,1800000000.0,'mii374yern5reqga4qy7emwaon',NULL);
INSERT INTO "recovery_intents" VALUES('qvv4gc63t3ner5sh7zkdw7jjyn','undo asks',1800000000.0,1800000000.0,'mii374yern5reqga4qy7emwaon',NULL);
INSERT INTO "recovery_intents" VALUES('yfo4aubpfyxws5k72eoqil3wqc','undo asks',1800000000.0,1800000000.0,'mii374yern5reqga4qy7emwaon',NULL);
INSERT INTO "recovery_intents" VALUES('ljyjnlscp5vdwoxr25uvq75asb','undo asks',1800000000.0,1800000000.0,'mii374yern5reqga4qy7emwaon',NULL);
INSERT INTO "recovery_intents" VALUES('ejt264q7et4sl35hps3dieahxn','undo asks',1800000000.0,1800000000.0,'mii374yern5reqga4qy7emwaon',NULL);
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
INSERT INTO "recovery_questions" VALUES(1,'xnligqfubgwv','wpk252j3c44p','in doubt','open','{"id": "xnligqfubgwv", "incident_id": "wpk252j3c44p", "type": "error_escalation", "step": "pay", "thread_id": "in doubt", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : pay\nError       : the service is busy\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again.\nIf it did   : Choose B.\nSeen        : append to books.txt\nKey         : b47777ae-4737-5acc-a14b-9654ae8c6c7a\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": ["append to books.txt"], "unsafe": true, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": "b47777ae-4737-5acc-a14b-9654ae8c6c7a", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'pay','v1:bc7073a1ffc7462a',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'cx7ibt2x2siq','1f20576c-1098-65e7-8000-85624bc6cc29','pay:81fe8f10-ccb5-e986-273b-ddf9c361f469','graph.<locals>.pay','26cda7c052d1c2ab90a6d4bce4c30ec4',NULL,1.7987618005112953186e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'yfiy2mheund7','vof24uzemxnb','model down','open','{"id": "yfiy2mheund7", "incident_id": "vof24uzemxnb", "type": "error_escalation", "step": "write", "thread_id": "model down", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "The service is out of capacity. Retry later, or use another.", "reason": "retries_exhausted", "tried": "retry x3 (in model)", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : write\nError       : the service is busy\nCategory    : Transient\nTried       : retry x3 (in model)\nResult      : All retries failed\nHint        : The service is out of capacity. Retry later, or use another.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06+00:00", "not_before": null, "parked": true, "dependency": "Model", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1800000006.0,NULL,NULL,NULL,NULL,NULL,'write','v1:bc7073a1ffc7462a',NULL,NULL,NULL,'Model',1800000006.0,1800086406.0,NULL,NULL,NULL,NULL,NULL,'6n7mpj6up4hk','1f20576c-2820-6b82-8002-b24f0573b37e','write:f04e9d2e-81a4-2f74-09f3-3026cfb0beeb','graph.<locals>.write','461b88cc9010b7fcb5f60f0cc647398f',NULL,1.79876180312161469462e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'3kparnp2fu7o','oq2vpatmfrif','typed at','open','{"id": "3kparnp2fu7o", "incident_id": "oq2vpatmfrif", "type": "error_escalation", "step": "ship", "thread_id": "typed at", "call": null, "last_message": "Tea, please.", "metadata": {}, "value_keys": {"partial": {"messages": "list of object (merged by add_messages)"}, "alternative": {"messages": "list of object"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ship\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": ["alternative", "partial", "skip"], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'ship','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'lt4o2pbehoyd','1f20576c-2fcb-6ef2-8001-71900697976d','ship:1cef9ecf-54a1-1dbb-3166-52e47778e6cd','graph.<locals>.ship','b8a2dfd9b9a929524be8597184f206d2',NULL,1.79876180382253718381e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'bhwzyhzbkijk','2qvegwkryiya','task asks','open','{"id": "bhwzyhzbkijk", "incident_id": "2qvegwkryiya", "type": "error_escalation", "step": "mail", "thread_id": "task asks", "call": "{\"input\": 1}", "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nCall        : {\"input\": 1}\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'qi5wxlkono66','1f20576c-3faa-646b-8000-3b660e7c4d25','task asks 0:47fe2394-cb98-3e68-4796-15afa5841167|mail:975a58f8-bb13-06ac-3caa-05198bf83cd8','_.<locals>.mail','898898c4801e8eba4d2ad2f7c0ebffaf',NULL,1798761805.78201,0);
INSERT INTO "recovery_questions" VALUES(5,'vjmcz2c5mymt','v73xa3g7dbbv','batch asks','open','{"id": "vjmcz2c5mymt", "incident_id": "v73xa3g7dbbv", "type": "partial_success", "step": "batch asks 0", "thread_id": "batch asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "1 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 3 / 4\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'batch asks 0','wuaypl3ywe2c',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'7psjo4pzylk2','1f20576c-4578-6764-8000-f176c2a1e7c7','batch asks 0:3b0e783d-9b78-4160-9fc7-91b092802c2f','_.<locals>.<lambda>','ec360cd54f9446e3c69488c25ca7d48a',NULL,1.79876180626219987863e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'cn27pwmypaw3','5p7ip6yff3w7','batch round','carried_out','{"id": "cn27pwmypaw3", "incident_id": "5p7ip6yff3w7", "type": "partial_success", "step": "batch round 0", "thread_id": "batch round", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "2 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 2 / 4\nFailed     : 2 items\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n  - 3: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'batch round 0','wuaypl3ywe2c','retry',NULL,NULL,NULL,NULL,NULL,1798761808971273883,NULL,NULL,NULL,NULL,'kws6lkjfngzz','1f20576c-5efd-6fae-8000-c423396bea52','batch round 0:b2a2667c-9bfe-ec80-4e35-bdcff2cc27b7','_.<locals>.<lambda>','922dd53ca5ffb115de440c387814ab72',NULL,1.79876180893810391422e+09,0);
INSERT INTO "recovery_questions" VALUES(7,'opeekq64hu6f','7sb4kh6wgvue','undo asks','carried_out','{"id": "opeekq64hu6f", "incident_id": "7sb4kh6wgvue", "type": "error_escalation", "step": "undo asks 3", "thread_id": "undo asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo asks 3\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'undo asks 3','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798761809809812059,NULL,NULL,NULL,NULL,'djlccsjyzonp','1f20576c-68b3-6ab6-8003-b3798a00d630','undo asks 3:58dc45cd-3e51-4312-6c65-2e2ea24f8e40','Shop.node.<locals>.<lambda>','137f2d2abc5e90d2adc78e51cb4fe126',NULL,1.79876180977805089945e+09,0);
INSERT INTO "recovery_questions" VALUES(8,'srgmrhvkjyyf','rxdl6rmittag','undo asks','open','{"id": "srgmrhvkjyyf", "incident_id": "rxdl6rmittag", "type": "error_escalation", "step": "undo hotel", "thread_id": "undo asks", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "C", "action": "skip", "label": "Leave this one; go on to the next undo"}, {"key": "D", "action": "stop", "label": "Stop, and leave the rest as they are"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo hotel\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  C) Leave this one; go on to the next undo\n  D) Stop, and leave the rest as they are\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'undo hotel','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'djlccsjyzonp','1f20576c-68b3-6ab6-8003-b3798a00d630','undo asks 3:58dc45cd-3e51-4312-6c65-2e2ea24f8e40|857687553150812305','Shop.node.<locals>.<lambda>','c20c03fd36d731599db8ad83c420c7c0','7sb4kh6wgvue',1.79876180983411478996e+09,0);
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
INSERT INTO "recovery_runs" VALUES(1,'cx7ibt2x2siq','in doubt','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22671',NULL,'93e864995064488186c162b0f16c6bd8',0,0,1,'1f20576c-1063-6905-bffe-d59a021758e6',1,0,'1f20576c-1098-65e7-8000-85624bc6cc29',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'fdzixk7xfpr4','killed paying','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22680','recovery-process:1fdbf22898fd43a69350f632b2775336','f2755f2c0fc344179f554c9eb4f3eed1',0,0,1,'1f20576c-13ab-6c6d-bffe-53e5ff6681ed',1,0,'1f20576c-13fb-65c9-bfff-26264e88dce6',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'q2fxmvykehrx','killed after paying','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22686','recovery-process:abfca6bf67284937926c056bea9fdb9a','b3a721390c264f46b3dc83d4d75b575f',0,0,1,'1f20576c-1b8a-6344-bffe-ef1a38506893',1,0,'1f20576c-1bd1-69ee-bfff-54b894311b76',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'6n7mpj6up4hk','model down','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22692',NULL,'61af77bcd64441ec99b8f0c3f53a9375',0,0,1,'1f20576c-24d3-6976-bffe-884e1ad496af',1,0,'1f20576c-2820-6b82-8002-b24f0573b37e',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'lt4o2pbehoyd','typed at','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22700',NULL,'dcda530040f340ea95a3441358928990',0,0,1,'1f20576c-2ca6-61c6-bffe-2a892b9b2414',1,0,'1f20576c-2fcb-6ef2-8001-71900697976d',NULL,'["4slb7r", "dcnvpi", "eekmtg", "mixgw6", "mznbm3", "nbaoq4", "x54ozz"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(6,'qqvhuszwyifh','second interrupt','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22709',NULL,'032624aeee6d48caa12604abb45df6d8',0,0,1,'1f20576c-3383-686f-bffe-0178c61d3f03',1,0,'1f20576c-33d9-6861-8000-355a3d05a189',NULL,'["i2w32k", "nbaoq4", "ozrw7t"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(7,'v5pudhgtgdkx','finished task','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22717',NULL,'979c3cde9b814f758322967da32e5247',0,0,1,'1f20576c-399c-63bf-bffe-f6edba6ba374',1,0,'1f20576c-39ec-6477-8000-32e4375565f1',NULL,'["ilabge", "nbaoq4", "nfgpi7"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(8,'qi5wxlkono66','task asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22724',NULL,'96fbf14dcb0d477cb19c80dbd8e4596a',0,0,1,'1f20576c-3f58-611d-bffe-18e81284f02b',1,0,'1f20576c-3faa-646b-8000-3b660e7c4d25',NULL,'["3grs7v", "hoj6p5", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(9,'7psjo4pzylk2','batch asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22730',NULL,'ab5f9b15c06248dc8a2482b18218570f',0,0,1,'1f20576c-4536-6786-bffe-edb75b6d7f2c',1,0,'1f20576c-4578-6764-8000-f176c2a1e7c7',NULL,'["f63slj", "nbaoq4", "ovzeqf"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(10,'ui67fxmwlwa3','waiting','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22737','recovery-process:7b7f2fcdc82646b29e69044f8cb9812d','e0c032c2f9504177887a832c49882cec',0,0,1,'1f20576c-49b4-6ce2-bffe-af278934c73e',1,0,'1f20576c-49ec-6aef-bfff-377d50e04e58',NULL,'["2uckec", "mx6jg2", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(11,'pkubiabi6rqr','in an unsafe call','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22743','recovery-process:27e1495d99c04027a17126460ed11d03','1aaebf31ab964ba19d299775c73c3b42',0,0,1,'1f20576c-50b6-6d07-bffe-99ca69bd96ee',1,0,'1f20576c-50e6-6909-bfff-fa2803af57fb',NULL,'["ipsox3", "nbaoq4", "niqn2b"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(12,'xtnd3oipye2v','after an unsafe call','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22751','recovery-process:d705be40bf24496ebbe9baa441c45af7','e497e4efd8814c44a886d763ffb8d368',0,0,1,'1f20576c-57b3-6f0f-bffe-9e63c6137731',1,0,'1f20576c-57e4-619c-bfff-181c1270aa73',NULL,'["nbaoq4", "qgjb4s", "sphqwd"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(13,'kws6lkjfngzz','batch round','running',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22760','recovery-process:192c93f2dfa640ec9ea9d30ea4366c8a','24ab705571014361aa4d6e713cde8ae3',0,0,1,'1f20576c-5eb7-6831-bffe-1de5f4e8d063',1,0,'1f20576c-5efd-6fae-8000-c423396bea52',NULL,'["4qqaje", "nbaoq4", "xuzqye"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(14,'djlccsjyzonp','undo asks','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22768',NULL,'71c9304fa4984692a5f0beaff400c80b',0,0,1,'1f20576c-662b-6342-bffe-e97e3ba9430e',1,0,'1f20576c-68b3-6ab6-8003-b3798a00d630',NULL,'["2ckoc6", "6qe5vh", "6rzz2t", "eisoya", "nbaoq4", "qis4km", "tn66zq", "w5ippl", "wbwxop"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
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
INSERT INTO "recovery_writes" VALUES('ukhi2l25ehxr2a5wygcb37d6or','fdzixk7xfpr4','pay','append to books.txt',NULL,'guard','c445c0b0-f2cb-5b22-8b0a-f5241860eae2','["*sniiollrfijhysknpxbv4rvqxs"]','w3in57grcmxy2ki2ixc3tsk2as@0','pay/pay','1f20576c-1687-6ed0-8000-cc3e6e783741','["", "1f20576c-1687-6ed0-8000-cc3e6e783741", "f70d725e-8cb1-4f21-6d81-65526b54798b"]',0);
INSERT INTO "recovery_writes" VALUES('6vbgw7iss7jk3bgdywavlmrlg4','q2fxmvykehrx','pay','append to books.txt',NULL,'guard','fb168d11-c0d8-51ee-abe4-76e948337287','["*sniiollrfijhysknpxbv4rvqxs"]','ssijtqe3uhzi3lps6d4urel2bb@0','pay/pay','1f20576c-1eab-686b-8000-2fe80a66b578','["", "1f20576c-1eab-686b-8000-2fe80a66b578", "d0d0eded-2ac1-32c9-6b62-b3579bf3046d"]',1);
INSERT INTO "recovery_writes" VALUES('bqv2p6l6n6xcywgwqh5mrlqqck','pkubiabi6rqr','in an unsafe call 1','step in an unsafe call 1',NULL,'intent','e7399a1e-63c4-5518-a5cb-9a1664de4cef','["2zvjnxqwill22fezaud3cnlt4r", "*dshseih5nk5vqagt2xj4trmxyt"]','','','1f20576c-50ef-6b5a-8000-2b849da2a1b0','["in an unsafe call 0:250a626a-1308-886d-6d93-1fa9bc6a2b11|421672557511896669", "1f20576c-533b-6234-8001-789a94e13bb6", "1f76b89a-b401-1fb5-7615-f2861aae769e"]',0);
INSERT INTO "recovery_writes" VALUES('waqahpzudxanezqhxlzcvk6fyi','xtnd3oipye2v','after an unsafe call 1','step after an unsafe call 1',NULL,'intent','1bf0153f-fc78-5852-980e-0c29f157023b','["2kndps3hkjj7fv6gfplzgmwcrx", "*zm5o4gubdbkynxbtfnhq4avrul"]','','','1f20576c-57ec-658f-8000-7b0d6ae1a129','["after an unsafe call 0:18d266f0-fd8f-4d9e-0f3d-d16e036cfe7a|898965440257980347", "1f20576c-5a09-6ec5-8001-c14b3ecfe877", "0f69b72a-f46d-89e1-036d-4474ee4a7353"]',1);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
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
CREATE INDEX recovery_runs_by_thread_id ON recovery_runs (thread_id, is_open);
CREATE INDEX recovery_runs_by_ended_at ON recovery_runs (ended_at);
CREATE INDEX recovery_runs_by_status ON recovery_runs (status, seq);
CREATE INDEX recovery_runs_by_owner ON recovery_runs (owner);
CREATE UNIQUE INDEX recovery_runs_by_id ON recovery_runs (id);
CREATE INDEX recovery_writes_by_run_id ON recovery_writes (run_id);
CREATE INDEX recovery_remembered_by_fingerprint ON recovery_remembered (fingerprint, step);
CREATE INDEX recovery_verdicts_by_asked_at ON recovery_verdicts (asked_at);
CREATE INDEX recovery_intents_by_run ON recovery_intents (run);
CREATE INDEX recovery_doubts_by_idempotency_key ON recovery_doubts (idempotency_key);
CREATE INDEX recovery_doubts_by_thread_id ON recovery_doubts (thread_id);
CREATE INDEX recovery_transitions_by_dependency ON recovery_transitions (dependency, seq);
CREATE INDEX recovery_notices_by_channel ON recovery_notices (channel, due_at);
CREATE INDEX ix_recovery_a2a_tasks_context_id ON recovery_a2a_tasks (context_id);
CREATE INDEX ix_recovery_a2a_tasks_changed_ns ON recovery_a2a_tasks (changed_ns);
CREATE INDEX ix_recovery_a2a_messages_task_id ON recovery_a2a_messages (task_id);
COMMIT;
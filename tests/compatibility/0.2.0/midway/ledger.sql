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
	process TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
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
INSERT INTO "recovery_attempts" VALUES('stlzxp3ude4b',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('2jlyvolrbq2b',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('7pbxrf6b7rey',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('7nbwtwuwshtj',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('uk5uho6ssuzq',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('xowwywa5p53l',1,'retry',NULL,'v1:bc7073a1ffc7462a','interrupted',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('73ujvn4z4gmj',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('5zho42si2ki6',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('5zho42si2ki6',2,'retry',NULL,'v1:bc7073a1ffc7462a','waiting',NULL,2.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rbouwmpk7emc',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('rbouwmpk7emc',2,'retry',NULL,'v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('y3y7l53nmled',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('y3y7l53nmled',2,'retry',NULL,'v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('qbaampz2mitn',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('k3chbvzhzxp7',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rldwbmoj7q47',1,'retry',NULL,'v1:bc7073a1ffc7462a','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('2o2hsxlr3nbz',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('bcjou776vjb6',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('4yp2krwelu63',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('3mkdmbxelhm3',1,'escalate','cancel','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('aa3bilvd4v2d',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ffl34ol2rjrn',1,'escalate','cancel','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('fcj42c6zvkwf',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('tdjv4ggdaqn7',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('tutpm6bygnbv',1,'escalate','retry','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('tutpm6bygnbv',2,'retry','failed items','wuaypl3ywe2c','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('fcj42c6zvkwf',2,'retry',NULL,'v1:7ef71189e22c1937','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('6wnjbmkzg2vw',1,'escalate','retry','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('ulhoj5o7pf74',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('icji6s56x3bk',1,'escalate','retry','wuaypl3ywe2c','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('icji6s56x3bk',2,'retry','failed items','wuaypl3ywe2c','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('6wnjbmkzg2vw',2,'retry',NULL,'v1:7ef71189e22c1937','succeeded',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('u55pth45qqtc',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('lrrhyanug2s4',1,'escalate','permanent','wuaypl3ywe2c','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('esxymoighftw',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('esxymoighftw',2,'undo',NULL,'v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('fxn5xe2mqn6g',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ybfsoinezrki',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('ybfsoinezrki',2,'undo',NULL,'v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('x66oypl736zd',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('x66oypl736zd',2,'undo',NULL,'v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('2macme4hv3rx',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('52qti3xgjyqk',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('nxxvt2zbjhar',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('pkz5m4wexvox',1,'alternative','the model','v1:d4330088d300bfb1','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('abmzr3m6g3gw',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('ukabjfmtgtis',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('fm446ksqhnfv',1,'retry',NULL,'v1:bc7073a1ffc7462a','running',NULL,0.0,1800000000.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('r2gpxv7iclltaubb2aw3ynu62h','mvsqtyavood3u2k5oetuxkxmx7','ordered, in an unsafe call','1f203d94-d9c5-65db-8000-d81a5a04f97a','c4b7bd7e-ae54-52f2-beda-d0f985473211','ordered, in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('r2gpxv7iclltaubb2aw3ynu62h','*mvvwf46j56wj6e57xi3oymozsm','ordered, in an unsafe call','1f203d94-d9c5-65db-8000-d81a5a04f97a','c4b7bd7e-ae54-52f2-beda-d0f985473211','ordered, in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('cy3fe5qnxdlpnhbpjtsxjinku3','2zvjnxqwill22fezaud3cnlt4r','in an unsafe call','1f203d94-e4cd-6f99-8000-3fae12d1ee01','58d11d17-d28a-5c58-a26c-de473c2c28f6','in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('cy3fe5qnxdlpnhbpjtsxjinku3','*dshseih5nk5vqagt2xj4trmxyt','in an unsafe call','1f203d94-e4cd-6f99-8000-3fae12d1ee01','58d11d17-d28a-5c58-a26c-de473c2c28f6','in an unsafe call 1');
INSERT INTO "recovery_doubts" VALUES('hww2m3lzpxcujn7xw7xazw2d43','woewt36i7dsa32jbuz2yl37ta6','failure written','1f203d94-f06a-6736-8000-010a5701cee7','e10011fc-5d6a-5319-97ed-914006f39634','failure written 0');
INSERT INTO "recovery_doubts" VALUES('hww2m3lzpxcujn7xw7xazw2d43','*aupw2iitwrcb2ahe7k7qnvhvro','failure written','1f203d94-f06a-6736-8000-010a5701cee7','e10011fc-5d6a-5319-97ed-914006f39634','failure written 0');
INSERT INTO "recovery_doubts" VALUES('ts3kaes7ebe7qzkbsrtjtbfxwz','lxq7mydez5nl5u2y7ovo7brsv4','unsafe batch round','1f203d95-0638-67b4-8000-5e12dadba15b','ac3d5e89-8e43-5784-a0f9-1b47a3cdb82d','unsafe batch round 0');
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
	PRIMARY KEY (seq)
);
INSERT INTO "recovery_incidents" VALUES(1,'stlzxp3ude4b','second interrupt 0','second interrupt',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'2jlyvolrbq2b','inner graph 0','inner graph',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'7pbxrf6b7rey','finished task 0','finished task',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'7nbwtwuwshtj','task interrupts 0','task interrupts',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'uk5uho6ssuzq','task runs a graph 0','task runs a graph',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'xowwywa5p53l','task asks 0','task asks',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(7,'73ujvn4z4gmj','mail','task asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 212, in mail
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(8,'xf72tufqopxf','fix interrupts 0','fix interrupts',NULL,'the region is not set','configuration','MISCONFIGURED',NULL,'v1:914fa25baa3552e2','The set-up needs a change. Go by the error''s own words.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the region is not set','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(9,'5zho42si2ki6','waiting 0','waiting',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(10,'rbouwmpk7emc','ordered, after an unsafe call 0','ordered, after an unsafe call',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(11,'y3y7l53nmled','ordered, in an unsafe call 0','ordered, in an unsafe call',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(12,'qbaampz2mitn','after an unsafe call 0','after an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(13,'k3chbvzhzxp7','in an unsafe call 0','in an unsafe call',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 138, in node
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(14,'rldwbmoj7q47','success written 0','success written',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/graph/node.py", line 114, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovered',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(15,'2o2hsxlr3nbz','failure written 0','failure written',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/graph/node.py", line 114, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(16,'bcjou776vjb6','drained 0','drained',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 258, in fetch
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(17,'4yp2krwelu63','unsafe batch cancel 0','unsafe batch cancel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(18,'3mkdmbxelhm3','unsafe batch cancel 0','unsafe batch cancel',NULL,'1 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(19,'aa3bilvd4v2d','batch cancel 0','batch cancel',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(20,'ffl34ol2rjrn','batch cancel 0','batch cancel',NULL,'1 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(21,'fcj42c6zvkwf','unsafe batch round 0','unsafe batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovered',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(22,'tdjv4ggdaqn7','unsafe batch round 0','unsafe batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(23,'tutpm6bygnbv','unsafe batch round 0','unsafe batch round',NULL,'2 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(24,'6wnjbmkzg2vw','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovered',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(25,'ulhoj5o7pf74','batch round 0','batch round',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(26,'icji6s56x3bk','batch round 0','batch round',NULL,'2 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(27,'u55pth45qqtc','batch asks 0','batch asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,1800000000.0);
INSERT INTO "recovery_incidents" VALUES(28,'lrrhyanug2s4','batch asks 0','batch asks',NULL,'1 of 4 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/runtime/bulk/item.py", line 119, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 287, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 283, in work
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(29,'esxymoighftw','undo asks 3','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(30,'fxn5xe2mqn6g','undo hotel','undo asks',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/runtime/call.py", line 98, in attempt
  File "[redacted]recovery_engine/runtime/attempt.py", line 75, in run_once
  File "[redacted]recovery_engine/runtime/attempt.py", line 119, in _checked
  File "[redacted]recovery_engine/runtime/attempt.py", line 129, in within_timeout
  File "[redacted]recovery_engine/graph/undo/undoing.py", line 94, in invoke
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]tests/compatibility/midway.py", line 296, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 308, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','escalated',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(31,'ybfsoinezrki','undo interrupts 3','undo interrupts',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(32,'x66oypl736zd','undo ended 3','undo ended',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/graph/node.py", line 236, in guarded
  File "[redacted]tests/compatibility/midway.py", line 96, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: access denied','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(33,'2macme4hv3rx','find','tool''s alternative',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/tool_call.py", line 177, in made
  File "[redacted]recovery_engine/agents/tool_call.py", line 374, in _read
  File "[redacted]recovery_engine/agents/tools.py", line 104, in call
  File "[redacted]recovery_engine/agents/tools.py", line 183, in run
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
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
  File "[redacted]tests/compatibility/midway.py", line 342, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(34,'52qti3xgjyqk','find','tool''s refusal',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/tool_call.py", line 177, in made
  File "[redacted]recovery_engine/agents/tool_call.py", line 374, in _read
  File "[redacted]recovery_engine/agents/tools.py", line 104, in call
  File "[redacted]recovery_engine/agents/tools.py", line 183, in run
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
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
  File "[redacted]tests/compatibility/midway.py", line 342, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(35,'nxxvt2zbjhar','find','tool''s mistake',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/tool_call.py", line 177, in made
  File "[redacted]recovery_engine/agents/tool_call.py", line 374, in _read
  File "[redacted]recovery_engine/agents/tools.py", line 104, in call
  File "[redacted]recovery_engine/agents/tools.py", line 183, in run
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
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
  File "[redacted]tests/compatibility/midway.py", line 342, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(36,'pkz5m4wexvox','find','hand-over planned',NULL,'no such column','logic','INVALID_QUERY',NULL,'v1:d4330088d300bfb1','Correct the query.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/tool_call.py", line 177, in made
  File "[redacted]recovery_engine/agents/tool_call.py", line 374, in _read
  File "[redacted]recovery_engine/agents/tools.py", line 104, in call
  File "[redacted]recovery_engine/agents/tools.py", line 183, in run
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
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
  File "[redacted]tests/compatibility/midway.py", line 342, in <lambda>
  File "[redacted]tests/compatibility/midway.py", line 91, in work
  File "[redacted]tests/compatibility/midway.py", line 88, in fail
Failure: no such column','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(37,'abmzr3m6g3gw','model','borrowed fallback',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/middleware.py", line 97, in _call_model
  File "[redacted]recovery_engine/agents/model_attempt.py", line 44, in send
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]langchain/agents/factory.py", line 1527, in _execute_model_sync
  File "[redacted]langchain_core/runnables/base.py", line 6008, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/compatibility/midway.py", line 356, in _generate
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(38,'ukabjfmtgtis','model','fallback',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/middleware.py", line 97, in _call_model
  File "[redacted]recovery_engine/agents/model_attempt.py", line 44, in send
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]langchain/agents/factory.py", line 1527, in _execute_model_sync
  File "[redacted]langchain_core/runnables/base.py", line 6008, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/compatibility/midway.py", line 356, in _generate
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
INSERT INTO "recovery_incidents" VALUES(39,'fm446ksqhnfv','model','re-ask',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/agents/middleware.py", line 97, in _call_model
  File "[redacted]recovery_engine/agents/model_attempt.py", line 44, in send
  File "[redacted]recovery_engine/runtime/modes.py", line 47, in run
  File "[redacted]langchain/agents/factory.py", line 1527, in _execute_model_sync
  File "[redacted]langchain_core/language_models/chat_models.py", line 581, in invoke
  File "[redacted]langchain_core/language_models/chat_models.py", line 2103, in generate_prompt
  File "[redacted]langchain_core/language_models/chat_models.py", line 1843, in generate
  File "[redacted]langchain_core/language_models/chat_models.py", line 2264, in _generate_with_cache
  File "[redacted]tests/compatibility/midway.py", line 356, in _generate
  File "[redacted]tests/agents/kit.py", line 38, in _generate
Failure: the service is busy','recovering',NULL,1800000000.0,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('yrfu3ynuxodpu5iuyhvau6ve56','task asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('2iemrsgzmq7xu2nazaxutpauss','task asks',1800000000.0,1800000000.0,'r26umujixp6pc6o2yj66ata5lx','pay');
INSERT INTO "recovery_intents" VALUES('zdi73ywah6zwyyaq7zm67ucpvh',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('2mjph2danhn2nxljk7o2jtkog2','ordered, after an unsafe call',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('2d3ykb52ein3zghyhl2dygnvsc','ordered, after an unsafe call',1800000000.0,1800000000.0,'rk5qjtxoyga5ddfpggyu622n53','ordered, after an unsafe call 1');
INSERT INTO "recovery_intents" VALUES('274zshbrkczvwduxq4ufk4esxn',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('iapj2vosu2zqowgmky2s2c2fh7','ordered, in an unsafe call',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('r2gpxv7iclltaubb2aw3ynu62h','ordered, in an unsafe call',1800000000.0,NULL,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('2ec4mskukvtvqh2grtlfr342rp','after an unsafe call',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('qzpe2whzposuoguuycyzaf2h2v','after an unsafe call',1800000000.0,1800000000.0,'4jo2tsmdjaaf6pljm26fqqjw7d','after an unsafe call 1');
INSERT INTO "recovery_intents" VALUES('ypf5xpfuq4rszi62caht2w74t4','in an unsafe call',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('cy3fe5qnxdlpnhbpjtsxjinku3','in an unsafe call',1800000000.0,NULL,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('ebelx7cuypq3a2x6mmcw7d76rk','success written',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('wdivds7sbupdk6pwohdto3tjms','success written',1800000000.0,1800000000.0,'edkhkglvvmo34bfgz7apgu5mc2','success written 0');
INSERT INTO "recovery_intents" VALUES('fpj7guscjzukq5h6ylvjjsqsrt','failure written',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('hww2m3lzpxcujn7xw7xazw2d43','failure written',1800000000.0,NULL,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('oytsdnfmf7lar7axnrjjg6jwds','unsafe batch cancel',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('5c7uykxbx2srinunw2zzsl2fkj','unsafe batch cancel',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('3c2wzayuqhfngzsvcthtg7adxi','unsafe batch cancel',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('l2ho3htgpi2y4h7fw5crpuq7am','unsafe batch cancel',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('axiwjpklwd2lyobbrluw4pqwl7',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('cmq5pahv7fc32cor7xhcdln26n',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('piih5gk7rhpuser4ag3yreo6w4','unsafe batch round',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('dlcnr255sfbd3wzbped3quqhll','unsafe batch round',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('rloay3gtyffpzgtytmsllgxom2','unsafe batch round',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('ajzefg2dibbzd6p3vylz5qlyxu','unsafe batch round',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('f2mvphxz4udsrahq3qdin4dvtk',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('g2jlx6oktywxxnkvyfcd6c4nve','unsafe batch round',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('ts3kaes7ebe7qzkbsrtjtbfxwz','unsafe batch round',1800000000.0,NULL,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('4dag2ci55xxspsmzaz6ak45liw',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('7e7znim63rn6tqgx4jxoqt72uh','undo asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('hyiwb3ui3trh3ifbveey3i3qy4','undo asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('dtyetksi27skqes2ikceaxvzz6','undo asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('e4a64tfbo2dxajout7xzzmfxyt','undo asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('drudqyixxztacxb4t4q6zfhfns','undo asks',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('cynpdclje7mcbq6kknahfbh57f','undo interrupts',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('rrmvgvigos5acts6ati3cv7szw','undo interrupts',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('cjnwuwhihcxknkglek5jun6srp','undo interrupts',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('j3kidg7l2pd37g426ik7vosct5','undo interrupts',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('7uivk2cxqaf5pyvm3kh2hbw5rw','undo ended',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('abtfzwxq3cgkbinzym5fqaumzh','undo ended',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('wscficptxlnozao7ozvlymzcut','undo ended',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('4ciiea7ck77xnku2ya2oxoiyk4',NULL,1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('n6nrvxjmojvtciypbe5cbigu5x','undo ended',1800000000.0,1800000000.0,NULL,NULL);
INSERT INTO "recovery_intents" VALUES('5vutnq2jrs26arsp5pzqymcwoe','undo ended',1800000000.0,1800000000.0,NULL,NULL);
CREATE TABLE recovery_leases (
	thread_id TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	process TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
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
	origin TEXT NOT NULL, 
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
	PRIMARY KEY (seq)
);
INSERT INTO "recovery_questions" VALUES(1,'7ophhhmkopnf','73ujvn4z4gmj','task asks','open','{"id": "7ophhhmkopnf", "incident_id": "73ujvn4z4gmj", "type": "error_escalation", "step": "mail", "thread_id": "task asks", "call": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d94-cc1f-6b3d-8000-272c9c379f29", "namespace": "task asks 0:d1c6a3f6-afd9-de4d-6f3b-84f25979893e|recovery:|retry:b88bf313-1e7c-0d30-3f1c-02945ac20445|mail:5b9bdf09-7471-096b-09f1-677fe97b5dfe", "source": "_.<locals>.mail", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9024", "at": 1798584223.3764641, "interrupt_id": "f9c2698f4e402c59a7349072b4263ef7"}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(2,'dvwambxggnu3','rbouwmpk7emc','ordered, after an unsafe call','carried_out','{"id": "dvwambxggnu3", "incident_id": "rbouwmpk7emc", "type": "error_escalation", "step": "ordered, after an unsafe call 0", "thread_id": "ordered, after an unsafe call", "call": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ordered, after an unsafe call 0\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d94-d49e-6a97-8000-708308b3d5ab", "namespace": "ordered, after an unsafe call 0:002dc589-2f1f-303c-541a-2e9afa106b3f", "source": "Shop.retried.<locals>.node", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9050", "at": 1798584224.1956854, "interrupt_id": "d4db24c49030661326cc221acbe89705"}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'ordered, after an unsafe call 0','v1:7ef71189e22c1937','retry',NULL,NULL,NULL,NULL,NULL,1798584224218854835,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(3,'y4knhbingdrg','y3y7l53nmled','ordered, in an unsafe call','carried_out','{"id": "y4knhbingdrg", "incident_id": "y3y7l53nmled", "type": "error_escalation", "step": "ordered, in an unsafe call 0", "thread_id": "ordered, in an unsafe call", "call": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : ordered, in an unsafe call 0\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d94-d9c5-65db-8000-d81a5a04f97a", "namespace": "ordered, in an unsafe call 0:66a524dd-be6c-41e5-eb65-ee6166b5b380", "source": "Shop.retried.<locals>.node", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9063", "at": 1798584224.7601101, "interrupt_id": "fd7ef039e57bff60c3d02b94ee2bb0d5"}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'ordered, in an unsafe call 0','v1:7ef71189e22c1937','retry',NULL,NULL,NULL,NULL,NULL,1798584224810167691,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(4,'bjf47npo3nmm','3mkdmbxelhm3','unsafe batch cancel','carried_out','{"id": "bjf47npo3nmm", "incident_id": "3mkdmbxelhm3", "type": "partial_success", "step": "unsafe batch cancel 0", "thread_id": "unsafe batch cancel", "call": null, "metadata": {}, "value_keys": {}, "error": "1 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 3 / 4\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 4: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "unsafe": true, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d94-f847-6856-8000-105b7b58a271", "namespace": "unsafe batch cancel 0:94ba2d4d-de18-a5e9-b908-be536882010a", "source": "_.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9118", "at": 1798584228.0436704, "interrupt_id": "195f781c150aae1d6e151fa019ee57cd"}',1800000000.0,'{"choice": "cancel", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'unsafe batch cancel 0','wuaypl3ywe2c','cancel',NULL,NULL,NULL,NULL,NULL,1798584228104073082,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(5,'u22zgh7yktmg','ffl34ol2rjrn','batch cancel','carried_out','{"id": "u22zgh7yktmg", "incident_id": "ffl34ol2rjrn", "type": "partial_success", "step": "batch cancel 0", "thread_id": "batch cancel", "call": null, "metadata": {}, "value_keys": {}, "error": "1 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 3 / 4\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 4: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d94-ff96-6f12-8000-26d2d56e7a9a", "namespace": "batch cancel 0:54600c5e-0df1-e3a1-980e-5988865c3ff4", "source": "_.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9126", "at": 1798584228.735583, "interrupt_id": "5d897c6d8b0f41c0bdad986bd2ca5f6a"}',1800000000.0,'{"choice": "cancel", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'batch cancel 0','wuaypl3ywe2c','cancel',NULL,NULL,NULL,NULL,NULL,1798584228805472143,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(6,'mxsosvn7ctdv','tutpm6bygnbv','unsafe batch round','carried_out','{"id": "mxsosvn7ctdv", "incident_id": "tutpm6bygnbv", "type": "partial_success", "step": "unsafe batch round 0", "thread_id": "unsafe batch round", "call": null, "metadata": {}, "value_keys": {}, "error": "2 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 2 / 4\nFailed     : 2 items\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n  - 3: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "unsafe": true, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-0638-67b4-8000-5e12dadba15b", "namespace": "unsafe batch round 0:f50d5f61-667f-738e-d240-0f7cfa53fbb1", "source": "_.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9137", "at": 1798584229.5057573, "interrupt_id": "bfd6cb3fe1b45da827fc0e7fa4bd1f75"}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'unsafe batch round 0','wuaypl3ywe2c','retry',NULL,NULL,NULL,NULL,NULL,1798584229541158483,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(7,'3gusj3vrl2ir','icji6s56x3bk','batch round','carried_out','{"id": "3gusj3vrl2ir", "incident_id": "icji6s56x3bk", "type": "partial_success", "step": "batch round 0", "thread_id": "batch round", "call": null, "metadata": {}, "value_keys": {}, "error": "2 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 2 / 4\nFailed     : 2 items\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n  - 3: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-0c93-60f8-8000-eddb1a2753dc", "namespace": "batch round 0:d94e4ccd-c344-6f52-d523-f75228ad142c", "source": "_.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9148", "at": 1798584230.074734, "interrupt_id": "60e8c8a950bef6a29bf14103bfbe1bf5"}',1800000000.0,'{"choice": "retry", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'batch round 0','wuaypl3ywe2c','retry',NULL,NULL,NULL,NULL,NULL,1798584230145520797,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(8,'5hvkbglhbgu4','lrrhyanug2s4','batch asks','open','{"id": "5hvkbglhbgu4", "incident_id": "lrrhyanug2s4", "type": "partial_success", "step": "batch asks 0", "thread_id": "batch asks", "call": null, "metadata": {}, "value_keys": {}, "error": "1 of 4 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 3 / 4\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-12bc-6ef7-8000-f4035732a490", "namespace": "batch asks 0:bad9cd9f-cbdc-5b5a-972f-513d50dfd2e3", "source": "_.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9157", "at": 1798584230.796435, "interrupt_id": "371b0c553dfd187b35a4549bed5e6c7a"}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'batch asks 0','wuaypl3ywe2c',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(9,'b2etruhlx6xp','esxymoighftw','undo asks','carried_out','{"id": "b2etruhlx6xp", "incident_id": "esxymoighftw", "type": "error_escalation", "step": "undo asks 3", "thread_id": "undo asks", "call": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo asks 3\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-164d-67c4-8003-55c02fd660bc", "namespace": "undo asks 3:9f62ff68-b5b3-d75e-88ac-2abca2a02a75", "source": "Shop.node.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9164", "at": 1798584231.0727503, "interrupt_id": "1e5d1c4c285c73de122b8a97e8c0ab21"}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'undo asks 3','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798584231091915607,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(10,'r4ms5nvzv5ju','fxn5xe2mqn6g','undo asks','open','{"id": "r4ms5nvzv5ju", "incident_id": "fxn5xe2mqn6g", "type": "error_escalation", "step": "undo hotel", "thread_id": "undo asks", "call": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "C", "action": "skip", "label": "Leave this one; go on to the next undo"}, {"key": "D", "action": "stop", "label": "Stop, and leave the rest as they are"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo hotel\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  C) Leave this one; go on to the next undo\n  D) Stop, and leave the rest as they are\n  R) Retry as it is", "may_have_acted": false, "unsafe": true, "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-164d-67c4-8003-55c02fd660bc", "namespace": "undo asks 3:9f62ff68-b5b3-d75e-88ac-2abca2a02a75|recovery:undo-2364khhhmcgkfxbzcx5v3ixbjg|escalate:9856638a-be3b-af83-2096-0493d5e470e9", "source": "Shop.node.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": "esxymoighftw", "process": "x5mvsahztfoi/9164", "at": 1798584231.193541, "interrupt_id": "556c1184c4f079ec599089f439ec3cb8"}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'undo hotel','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(11,'tb3mdnz4hcdp','ybfsoinezrki','undo interrupts','carried_out','{"id": "tb3mdnz4hcdp", "incident_id": "ybfsoinezrki", "type": "error_escalation", "step": "undo interrupts 3", "thread_id": "undo interrupts", "call": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo interrupts 3\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-19e7-67a1-8003-57fc3b940e59", "namespace": "undo interrupts 3:4403b4c1-c174-f5bf-9fa7-640d29f6cbf2", "source": "Shop.node.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9185", "at": 1798584231.4906237, "interrupt_id": "a13156e4692dde2f88f8a243f584817a"}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'undo interrupts 3','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798584231537243988,NULL,NULL,NULL);
INSERT INTO "recovery_questions" VALUES(12,'46vbb4anldub','x66oypl736zd','undo ended','carried_out','{"id": "46vbb4anldub", "incident_id": "x66oypl736zd", "type": "error_escalation", "step": "undo ended 3", "thread_id": "undo ended", "call": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)", "ids": "list", "rows": "list"}, "alternative": {"trail": "list", "ids": "list", "rows": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo ended 3\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "unsafe": false, "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}','{"checkpoint_id": "1f203d95-1e51-6545-8003-1e0883d8e25e", "namespace": "undo ended 3:799a8528-6b7a-6887-916b-52f73661d516", "source": "Shop.node.<locals>.<lambda>", "graph": null, "server": null, "behind_auth": false, "correlation_id": null, "context": false, "is_async": false, "recursion_limit": 10007, "own_config": {"configurable": [], "metadata": [], "unsaved": []}, "undo_of": null, "process": "x5mvsahztfoi/9205", "at": 1798584231.9190233, "interrupt_id": "a68078cd10305ae3ab2a0ad7b5c47bf5"}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'undo ended 3','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798584231944824549,NULL,NULL,NULL);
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
CREATE TABLE recovery_totals (
	minute DOUBLE NOT NULL, 
	step TEXT NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute, step)
);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'pay',1);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'batch asks 0',3);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'car',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'flight',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'hotel',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'undo car',2);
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
CREATE TABLE recovery_version (version_num VARCHAR(32) NOT NULL, CONSTRAINT recovery_version_pkc PRIMARY KEY (version_num));
INSERT INTO "recovery_version" VALUES('0006');
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_attempts_by_fingerprint ON recovery_attempts (fingerprint, strategy, outcome, started_at);
CREATE INDEX recovery_questions_by_choice ON recovery_questions (choice, thread_id);
CREATE INDEX recovery_questions_by_status ON recovery_questions (status, seq);
CREATE INDEX recovery_questions_by_thread_id ON recovery_questions (thread_id);
CREATE INDEX recovery_questions_by_dependency ON recovery_questions (dependency, status, wake_at, seq);
CREATE INDEX recovery_questions_by_automatic_at ON recovery_questions (automatic_at);
CREATE INDEX recovery_questions_backlog ON recovery_questions (status, fingerprint, parked_until, held_at, seq);
CREATE UNIQUE INDEX recovery_questions_by_id ON recovery_questions (id);
CREATE INDEX recovery_questions_by_fingerprint ON recovery_questions (fingerprint, status, seq);
CREATE INDEX recovery_questions_by_parked_until ON recovery_questions (parked_until);
CREATE INDEX recovery_questions_by_sending ON recovery_questions (sending);
CREATE INDEX recovery_questions_by_step ON recovery_questions (step, status, seq);
CREATE INDEX recovery_questions_by_incident_id ON recovery_questions (incident_id);
CREATE INDEX recovery_remembered_by_fingerprint ON recovery_remembered (fingerprint, step);
CREATE INDEX recovery_intents_by_run ON recovery_intents (run);
CREATE INDEX recovery_doubts_by_idempotency_key ON recovery_doubts (idempotency_key);
CREATE INDEX recovery_doubts_by_thread_id ON recovery_doubts (thread_id);
CREATE INDEX recovery_transitions_by_dependency ON recovery_transitions (dependency, seq);
CREATE INDEX recovery_notices_by_channel ON recovery_notices (channel, due_at);
CREATE INDEX ix_recovery_a2a_tasks_context_id ON recovery_a2a_tasks (context_id);
CREATE INDEX ix_recovery_a2a_tasks_changed_ns ON recovery_a2a_tasks (changed_ns);
CREATE INDEX ix_recovery_a2a_messages_task_id ON recovery_a2a_messages (task_id);
COMMIT;
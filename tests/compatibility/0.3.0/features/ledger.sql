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
INSERT INTO "recovery_attempts" VALUES('kzuz67r4gpoc',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('blthldthm4cr',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('blthldthm4cr',2,'undo','Undone: car. Not undone: hotel, flight.','v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('mmhclbddeemb',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('dh35ntbtoz3a',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('dh35ntbtoz3a',2,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',2.35379710259302399322e+00,1800000000.0,1.80000000235379719734e+09);
INSERT INTO "recovery_attempts" VALUES('dh35ntbtoz3a',3,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',4.4580377841729,1.80000000235379719734e+09,1.80000000681183505062e+09);
INSERT INTO "recovery_attempts" VALUES('dh35ntbtoz3a',4,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1.80000000681183505062e+09,NULL);
INSERT INTO "recovery_attempts" VALUES('gvh5tk42xmv5',1,'escalate','outcome_unknown','v1:eac388ed28eaae6d','asked',NULL,0.0,1.80000000681183505062e+09,NULL);
INSERT INTO "recovery_attempts" VALUES('ft5nmgcg4e4n',1,'escalate','repeated','tmh2iarcubdx','asked',NULL,0.0,1.80000000681183505062e+09,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('h2dfz3xoshwwhhsb73ntmr4xxu','a42iw4lctcpje3uq5oq6kouw6x','doubt','1f2056ee-7c02-6f95-8000-40ff9e74c9ae','1cab85f0-aa69-5474-91a6-435de65af0bf','wire');
INSERT INTO "recovery_doubts" VALUES('h2dfz3xoshwwhhsb73ntmr4xxu','*tmvl7qu4yr2jjsdroelxykxtnh','doubt','1f2056ee-7c02-6f95-8000-40ff9e74c9ae','1cab85f0-aa69-5474-91a6-435de65af0bf','wire');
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
INSERT INTO "recovery_incidents" VALUES(1,'kzuz67r4gpoc','card','undoable',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'f6ycgc7nwgva',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'blthldthm4cr','card','undoing',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','recovering',NULL,1800000000.0,NULL,'diwc7znsu43g',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'mmhclbddeemb','undo hotel','undoing',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/undo.py", line 30, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/features.py", line 34, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'diwc7znsu43g',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'dh35ntbtoz3a','read','parked',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: the service is busy','escalated',NULL,1800000000.0,NULL,'rhss5sl7fgqp',0,6.811835,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'gvh5tk42xmv5','wire','doubt',NULL,'TimeoutError','transient','TIMEOUT',NULL,'v1:eac388ed28eaae6d','','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/node.py", line 125, in run
  File "[redacted]recovery_engine/graph/node.py", line 91, in _run_as_node
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
TimeoutError: ','escalated',NULL,1.80000000681183505062e+09,NULL,'e54s7hhtchmj',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'ft5nmgcg4e4n','grep','loop',NULL,'The model has called grep 3 times over, with the same arguments and the same results','logic','LOOP',NULL,'tmh2iarcubdx','The call works, but gets the model nowhere. A note can point it elsewhere.','Traceback (most recent call last):
Failure: The model has called grep 3 times over, with the same arguments and the same results','escalated',NULL,1.80000000681183505062e+09,NULL,'e2viadd5z47n',0,0.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('qnrzqmx5cnseg4kjoohesdchfx','undoable',1800000000.0,1800000000.0,'txjaxxqf7neatquvhzlhe2fq7y',NULL);
INSERT INTO "recovery_intents" VALUES('vpu7742r6nxr64avynosr3hiyg','undoable',1800000000.0,1800000000.0,'txjaxxqf7neatquvhzlhe2fq7y',NULL);
INSERT INTO "recovery_intents" VALUES('c7mnahoxjaqfp6us4u5tdpn4pa','undoable',1800000000.0,1800000000.0,'txjaxxqf7neatquvhzlhe2fq7y',NULL);
INSERT INTO "recovery_intents" VALUES('lkfpltyq45xxjpeduljsfov7d6','undoing',1800000000.0,1800000000.0,'4qatdeensvlgxmwr5af32v2hcu',NULL);
INSERT INTO "recovery_intents" VALUES('v45vridr4ocwd6r4qqapdj6byg','undoing',1800000000.0,1800000000.0,'4qatdeensvlgxmwr5af32v2hcu',NULL);
INSERT INTO "recovery_intents" VALUES('dlwdpwfibt2qtfmi63ptey2tmp','undoing',1800000000.0,1800000000.0,'4qatdeensvlgxmwr5af32v2hcu',NULL);
INSERT INTO "recovery_intents" VALUES('wlnpi3x65byprn2tkx3dfwszju','undoing',1800000000.0,1800000000.0,'4qatdeensvlgxmwr5af32v2hcu',NULL);
INSERT INTO "recovery_intents" VALUES('vcwyjn6js36epsrcca2bu3zds3','undoing',1800000000.0,1800000000.0,'4qatdeensvlgxmwr5af32v2hcu',NULL);
INSERT INTO "recovery_intents" VALUES('h2dfz3xoshwwhhsb73ntmr4xxu','doubt',1.80000000681183505062e+09,1.80000000681183505062e+09,'dfwbkzqvulnlinatbnmyr3eaf2',NULL);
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
INSERT INTO "recovery_outages" VALUES('read',2,1,0,1.80000006681183505061e+09,0.0);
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
INSERT INTO "recovery_questions" VALUES(1,'4zv5ep2leclz','kzuz67r4gpoc','undoable','open','{"id": "4zv5ep2leclz", "incident_id": "kzuz67r4gpoc", "type": "error_escalation", "step": "card", "thread_id": "undoable", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : card\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'card','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'f6ycgc7nwgva','1f2056ee-759d-6665-8004-c78288bf22f7','card:4a3d1238-b80f-00e3-929a-8601490c8a99','graphs.<locals>.node.<locals>.<lambda>','1eaa906af7ef208e07a5f950622e480e',NULL,1.79875842890988707541e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'j665gjlmqon5','blthldthm4cr','undoing','carried_out','{"id": "j665gjlmqon5", "incident_id": "blthldthm4cr", "type": "error_escalation", "step": "card", "thread_id": "undoing", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : card\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'card','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798758429199959137,NULL,NULL,NULL,NULL,'diwc7znsu43g','1f2056ee-783d-6676-8004-b552c045525f','card:b50a897f-894d-a2f1-436e-6bc19314d729','graphs.<locals>.node.<locals>.<lambda>','b94f7f99a4576637834d643780500b70',NULL,1.79875842911069297796e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'2r4vg5d4sg4f','mmhclbddeemb','undoing','open','{"id": "2r4vg5d4sg4f", "incident_id": "mmhclbddeemb", "type": "error_escalation", "step": "undo hotel", "thread_id": "undoing", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "C", "action": "skip", "label": "Leave this one; go on to the next undo"}, {"key": "D", "action": "stop", "label": "Stop, and leave the rest as they are"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo hotel\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  C) Leave this one; go on to the next undo\n  D) Stop, and leave the rest as they are\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'undo hotel','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'diwc7znsu43g','1f2056ee-783d-6676-8004-b552c045525f','card:b50a897f-894d-a2f1-436e-6bc19314d729|472659823673388454','graphs.<locals>.node.<locals>.<lambda>','d044e79bc8083a5eb489669165b9a95b','blthldthm4cr',1.79875842929774522782e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'7aspltmcvnqs','dh35ntbtoz3a','parked','open','{"id": "7aspltmcvnqs", "incident_id": "dh35ntbtoz3a", "type": "error_escalation", "step": "read", "thread_id": "parked", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "The service is out of capacity. Retry later, or use another.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : read\nError       : the service is busy\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : The service is out of capacity. Retry later, or use another.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06.811835+00:00", "not_before": null, "parked": true, "dependency": "read", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1.80000000681183505062e+09,NULL,NULL,NULL,NULL,NULL,'read','v1:bc7073a1ffc7462a',NULL,NULL,NULL,'read',1.80000000681183505062e+09,1.80008640681183505055e+09,NULL,NULL,NULL,NULL,NULL,'rhss5sl7fgqp','1f2056ee-7ac1-6946-8000-ea10225d1e4e','read:70a43864-01ad-e06e-5a39-0a53f9fe39dc','graphs.<locals>.node.<locals>.<lambda>','15e5ea2fe1bab5b2450d5f88ae07630b',NULL,1.79875842940570783616e+09,0);
INSERT INTO "recovery_questions" VALUES(5,'xgcy7lrbejak','gvh5tk42xmv5','doubt','open','{"id": "xgcy7lrbejak", "incident_id": "gvh5tk42xmv5", "type": "error_escalation", "step": "wire", "thread_id": "doubt", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "TimeoutError", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:eac388ed28eaae6d", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : wire\nError       : TimeoutError\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again. If it did, choose B.\nKey         : 1cab85f0-aa69-5474-91a6-435de65af0bf\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "1cab85f0-aa69-5474-91a6-435de65af0bf", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06.811835+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1.80000000681183505062e+09,NULL,NULL,NULL,NULL,NULL,'wire','v1:eac388ed28eaae6d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'e54s7hhtchmj','1f2056ee-7c02-6f95-8000-40ff9e74c9ae','wire:ad9e5021-f23c-5371-f0b8-3ffaf2f1ec64','graphs.<locals>.node.<locals>.<lambda>','c33a94781853af6db9658268bd5d8f05',NULL,1.79875842954078507419e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'kszim7dghlui','ft5nmgcg4e4n','loop','open','{"id": "kszim7dghlui", "incident_id": "ft5nmgcg4e4n", "type": "error_escalation", "step": "grep", "thread_id": "loop", "call": null, "last_message": "find", "metadata": {}, "value_keys": {}, "error": "The model has called grep 3 times over, with the same arguments and the same results", "category": "logic", "code": "LOOP", "fingerprint": "tmh2iarcubdx", "hint": "The call works, but gets the model nowhere. A note can point it elsewhere.", "reason": "repeated", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : grep\nError       : The model has called grep 3 times over, with the same arguments and the same results\nCategory    : Logic\nTried       : nothing\nResult      : The model keeps repeating a call that gets it nowhere\nHint        : The call works, but gets the model nowhere. A note can point it elsewhere.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:06.811835+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1.80000000681183505062e+09,NULL,NULL,NULL,NULL,NULL,'grep','tmh2iarcubdx',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'e2viadd5z47n','1f2056ee-7e1d-6e23-8005-587622543497','tools:33bdafd7-2c51-6ec5-0a6f-61c47e3c0f2d','grep','162be7155cc643ceca0acc27a11b987d',NULL,1.79875842969351887705e+09,0);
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
INSERT INTO "recovery_runs" VALUES(1,'f6ycgc7nwgva','undoable','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/604',NULL,'9542a5ca2b3d46968dacfc204001d467',0,0,1,'1f2056ee-6e2d-6e08-bffe-b6a8f1b6f013',1,0,'1f2056ee-759d-6665-8004-c78288bf22f7',NULL,'["26dwjh", "6w5s6j", "cavqhq", "fixps2", "iiophs", "ikqzgm", "nbaoq4", "vjsq4c", "w2jdbm", "zeaxyn"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'diwc7znsu43g','undoing','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/604',NULL,'6fc07cd3261d4306abc0bd4dc4956ddb',0,0,1,'1f2056ee-7741-6289-bffe-cbf888cf4a62',1,0,'1f2056ee-783d-6676-8004-b552c045525f',NULL,'["6w5s6j", "cavqhq", "fixps2", "iiophs", "ikqzgm", "mhbroa", "nbaoq4", "vjsq4c", "w2jdbm", "zeaxyn"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'rhss5sl7fgqp','parked','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/604',NULL,'f19648cdc3e54232bf876dd9abd3a3f0',0,0,1,'1f2056ee-7ab0-63f0-bffe-69c87d0afd94',1,0,'1f2056ee-7ac1-6946-8000-ea10225d1e4e',NULL,'["le7td5", "nbaoq4", "y2z5ww"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'e54s7hhtchmj','doubt','paused',1.80000000681183505062e+09,NULL,NULL,1,'vjit4h54sczl/604',NULL,'9803e90dceb64a4da695490a58fe4b0c',0,0,1,'1f2056ee-7beb-6b2a-bffe-09712791d398',1,0,'1f2056ee-7c02-6f95-8000-40ff9e74c9ae',NULL,'["25gw6p", "nbaoq4", "p2l6y4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'e2viadd5z47n','loop','paused',1.80000000681183505062e+09,NULL,NULL,1,'vjit4h54sczl/604',NULL,'85066a1cb8444db1911d101feb5c952c',0,0,1,'1f2056ee-7d57-6e6b-bffe-ca9e868438a8',1,0,'1f2056ee-7e1d-6e23-8005-587622543497',NULL,'["ea7zgo", "nbaoq4", "owprjj", "u643no"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration"], "unsaved": []}');
CREATE TABLE recovery_totals (
	minute DOUBLE NOT NULL, 
	step TEXT NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute, step)
);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'car',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'flight',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'grep',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'hotel',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'model',3);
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
CREATE TABLE recovery_version (version_num VARCHAR(32) NOT NULL, CONSTRAINT recovery_version_pkc PRIMARY KEY (version_num));
INSERT INTO "recovery_version" VALUES('0010');
CREATE TABLE recovery_words (
	incident_seq INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (incident_seq)
);
INSERT INTO "recovery_words" VALUES(1,'access denied card undoable');
INSERT INTO "recovery_words" VALUES(2,'access denied card undoing');
INSERT INTO "recovery_words" VALUES(3,'access denied undo hotel undoing');
INSERT INTO "recovery_words" VALUES(4,'the service is busy read parked');
INSERT INTO "recovery_words" VALUES(5,'timeouterror wire doubt');
INSERT INTO "recovery_words" VALUES(6,'the model has called grep 3 times over, with same arguments and results loop');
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
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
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
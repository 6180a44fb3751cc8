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
INSERT INTO "recovery_attempts" VALUES('nqylscoainn2',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('rzyg337l2x2h',1,'escalate','undo','v1:7ef71189e22c1937','answered',NULL,0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('rzyg337l2x2h',2,'undo','Undone: car. Not undone: hotel, flight.','v1:7ef71189e22c1937','running',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('xahpetr7f6iy',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000000.0,NULL);
INSERT INTO "recovery_attempts" VALUES('243jdeiqfahr',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('243jdeiqfahr',2,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',2.88005046435131450976e+00,1800000000.0,1.80000000288005042071e+09);
INSERT INTO "recovery_attempts" VALUES('243jdeiqfahr',3,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',4.82263013254529848694e+00,1.80000000288005042071e+09,1.80000000770268058771e+09);
INSERT INTO "recovery_attempts" VALUES('243jdeiqfahr',4,'escalate','retries_exhausted','v1:bc7073a1ffc7462a','asked',NULL,0.0,1.80000000770268058771e+09,NULL);
INSERT INTO "recovery_attempts" VALUES('xw5re2zw6s2z',1,'escalate','outcome_unknown','v1:eac388ed28eaae6d','asked',NULL,0.0,1.80000000770268058771e+09,NULL);
INSERT INTO "recovery_attempts" VALUES('vw34nadnw7uo',1,'escalate','repeated','tmh2iarcubdx','asked',NULL,0.0,1.80000000770268058771e+09,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
INSERT INTO "recovery_doubts" VALUES('m2wrtx722m5vqbx4gaz7rryugq','a42iw4lctcpje3uq5oq6kouw6x','doubt','1f20576b-dd1d-6423-8000-bbca12d472f1','614bb28e-1758-5746-b174-6af76d928109','wire');
INSERT INTO "recovery_doubts" VALUES('m2wrtx722m5vqbx4gaz7rryugq','*tmvl7qu4yr2jjsdroelxykxtnh','doubt','1f20576b-dd1d-6423-8000-bbca12d472f1','614bb28e-1758-5746-b174-6af76d928109','wire');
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
INSERT INTO "recovery_incidents" VALUES(1,'nqylscoainn2','card','undoable',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'g73h5wzfvpdf',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'rzyg337l2x2h','card','undoing',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','recovering',NULL,1800000000.0,NULL,'vylpotjawmhf',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'xahpetr7f6iy','undo hotel','undoing',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/undo.py", line 30, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/features.py", line 34, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: access denied','escalated',NULL,1800000000.0,NULL,'vylpotjawmhf',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(4,'243jdeiqfahr','read','parked',NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/compatibility/features.py", line 30, in <lambda>
  File "[redacted]tests/compatibility/features.py", line 25, in work
Failure: the service is busy','escalated',NULL,1800000000.0,NULL,'vsk4hrtcupn5',0,7.702681,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'xw5re2zw6s2z','wire','doubt',NULL,'TimeoutError','transient','TIMEOUT',NULL,'v1:eac388ed28eaae6d','','Traceback (most recent call last):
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
TimeoutError: ','escalated',NULL,1.80000000770268058771e+09,NULL,'xrlhvm5seibp',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'vw34nadnw7uo','grep','loop',NULL,'The model has called grep 3 times over, with the same arguments and the same results','logic','LOOP',NULL,'tmh2iarcubdx','The call works, but gets the model nowhere. A note can point it elsewhere.','Traceback (most recent call last):
Failure: The model has called grep 3 times over, with the same arguments and the same results','escalated',NULL,1.80000000770268058771e+09,NULL,'pcf5htcljcdf',0,0.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('jcztusxbnrd5dk2use3tmuej4b','undoable',1800000000.0,1800000000.0,'hqmwu7lzpops4nj7ltdzhs44ug',NULL);
INSERT INTO "recovery_intents" VALUES('5usueoav6yjtyt7oghlqrvujgs','undoable',1800000000.0,1800000000.0,'hqmwu7lzpops4nj7ltdzhs44ug',NULL);
INSERT INTO "recovery_intents" VALUES('3rqyk5ajhoqrlkb7xe7qz45i4m','undoable',1800000000.0,1800000000.0,'hqmwu7lzpops4nj7ltdzhs44ug',NULL);
INSERT INTO "recovery_intents" VALUES('b7fqvo4ow7c362d6lddwmrimry','undoing',1800000000.0,1800000000.0,'rxzmh6rc6w7nophfjlqjt2xt7t',NULL);
INSERT INTO "recovery_intents" VALUES('6bpcc3feockqdx3xrxfvugw6ne','undoing',1800000000.0,1800000000.0,'rxzmh6rc6w7nophfjlqjt2xt7t',NULL);
INSERT INTO "recovery_intents" VALUES('nbqjrpqvuadzjr3dcwxjidhdql','undoing',1800000000.0,1800000000.0,'rxzmh6rc6w7nophfjlqjt2xt7t',NULL);
INSERT INTO "recovery_intents" VALUES('nydxhveh6kts65n5sa3zvt27hd','undoing',1800000000.0,1800000000.0,'rxzmh6rc6w7nophfjlqjt2xt7t',NULL);
INSERT INTO "recovery_intents" VALUES('mw2u2dx2xlkcvbusgdha6keso5','undoing',1800000000.0,1800000000.0,'rxzmh6rc6w7nophfjlqjt2xt7t',NULL);
INSERT INTO "recovery_intents" VALUES('m2wrtx722m5vqbx4gaz7rryugq','doubt',1.80000000770268058771e+09,1.80000000770268058771e+09,'dg64vmygtqwdqxjkw74zm76tbk',NULL);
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
INSERT INTO "recovery_outages" VALUES('read',2,1,0,1.80000006770268058779e+09,0.0);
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
INSERT INTO "recovery_questions" VALUES(1,'vlq7mipvt7fb','nqylscoainn2','undoable','open','{"id": "vlq7mipvt7fb", "incident_id": "nqylscoainn2", "type": "error_escalation", "step": "card", "thread_id": "undoable", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : card\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'card','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'g73h5wzfvpdf','1f20576b-d9d5-6f05-8004-b92930fcd563','card:e77dec38-f5fe-7214-8299-b7fbc0f3cbbf','graphs.<locals>.node.<locals>.<lambda>','3c74a41e248cc21bc1211fb96a95f13b',NULL,1.79876179482033777233e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'w4cp3fwbehu5','rzyg337l2x2h','undoing','carried_out','{"id": "w4cp3fwbehu5", "incident_id": "rzyg337l2x2h", "type": "error_escalation", "step": "card", "thread_id": "undoing", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}, {"key": "U", "action": "undo", "label": "Undo these and stop"}], "report": "ERROR ESCALATION\n================================\nFailed step : card\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nCan undo    : car, hotel, flight\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is\n  U) Undo these and stop", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": ["car", "hotel", "flight"], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,'{"choice": "undo", "value": null, "note": null, "by": "person"}',1800000000.0,1800000000.0,NULL,NULL,'card','v1:7ef71189e22c1937','undo',NULL,NULL,NULL,NULL,NULL,1798761794942944185,NULL,NULL,NULL,NULL,'vylpotjawmhf','1f20576b-db2d-6e09-8004-69ec454f0530','card:c6639507-4425-937d-cda6-e90ad134828c','graphs.<locals>.node.<locals>.<lambda>','9019c77e49d84a872b3b70cbcf4019f3',NULL,1.79876179489283299448e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'5s5n3dsxs2wh','xahpetr7f6iy','undoing','open','{"id": "5s5n3dsxs2wh", "incident_id": "xahpetr7f6iy", "type": "error_escalation", "step": "undo hotel", "thread_id": "undoing", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "C", "action": "skip", "label": "Leave this one; go on to the next undo"}, {"key": "D", "action": "stop", "label": "Stop, and leave the rest as they are"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : undo hotel\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  C) Leave this one; go on to the next undo\n  D) Stop, and leave the rest as they are\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:00+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000000.0,NULL,NULL,NULL,NULL,NULL,'undo hotel','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'vylpotjawmhf','1f20576b-db2d-6e09-8004-69ec454f0530','card:c6639507-4425-937d-cda6-e90ad134828c|788945419749388115','graphs.<locals>.node.<locals>.<lambda>','e1f2837b8d5f89737a47279996cbb614','rzyg337l2x2h',1.7987617949816124439e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'qeqbvfxl3swt','243jdeiqfahr','parked','open','{"id": "qeqbvfxl3swt", "incident_id": "243jdeiqfahr", "type": "error_escalation", "step": "read", "thread_id": "parked", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "the service is busy", "category": "transient", "code": "AGENT_OVERLOADED", "fingerprint": "v1:bc7073a1ffc7462a", "hint": "The service is out of capacity. Retry later, or use another.", "reason": "retries_exhausted", "tried": "retry x3", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : read\nError       : the service is busy\nCategory    : Transient\nTried       : retry x3\nResult      : All retries failed\nHint        : The service is out of capacity. Retry later, or use another.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:07.702681+00:00", "not_before": null, "parked": true, "dependency": "read", "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "A service that we need is unavailable. We will try again by ourselves."}',1.8000000077026810645e+09,NULL,NULL,NULL,NULL,NULL,'read','v1:bc7073a1ffc7462a',NULL,NULL,NULL,'read',1.80000000770268058771e+09,1.80008640770268106461e+09,NULL,NULL,NULL,NULL,NULL,'vsk4hrtcupn5','1f20576b-dc44-6dad-8000-0bd41209f6ec','read:253bbdb8-d87f-5af8-0c21-2abdbce88adc','graphs.<locals>.node.<locals>.<lambda>','a8ecc2f1cdec2d86a7349013bc89b260',NULL,1.79876179506420445439e+09,0);
INSERT INTO "recovery_questions" VALUES(5,'htepdj34g3nw','xw5re2zw6s2z','doubt','open','{"id": "htepdj34g3nw", "incident_id": "xw5re2zw6s2z", "type": "error_escalation", "step": "wire", "thread_id": "doubt", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "TimeoutError", "category": "transient", "code": "TIMEOUT", "fingerprint": "v1:eac388ed28eaae6d", "hint": "", "reason": "outcome_unknown", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : wire\nError       : TimeoutError\nCategory    : Transient\nTried       : nothing\nResult      : Outcome unknown; a repeat is not safe\nWarning     : The call may have taken effect. Check before you run it again.\nIf it did   : Choose B.\nKey         : 614bb28e-1758-5746-b174-6af76d928109\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": true, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": "614bb28e-1758-5746-b174-6af76d928109", "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:07.702681+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We are checking whether your request went through. Please do not send it again."}',1.8000000077026810645e+09,NULL,NULL,NULL,NULL,NULL,'wire','v1:eac388ed28eaae6d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'xrlhvm5seibp','1f20576b-dd1d-6423-8000-bbca12d472f1','wire:c57a2146-6ca1-66ce-0344-ab1ccbe87afd','graphs.<locals>.node.<locals>.<lambda>','0732e43cfe3cb91da19dbd1a4b08228f',NULL,1.79876179510197973252e+09,0);
INSERT INTO "recovery_questions" VALUES(6,'vwisw5csudcd','vw34nadnw7uo','loop','open','{"id": "vwisw5csudcd", "incident_id": "vw34nadnw7uo", "type": "error_escalation", "step": "grep", "thread_id": "loop", "call": null, "last_message": "find", "metadata": {}, "value_keys": {}, "error": "The model has called grep 3 times over, with the same arguments and the same results", "category": "logic", "code": "LOOP", "fingerprint": "tmh2iarcubdx", "hint": "The call works, but gets the model nowhere. A note can point it elsewhere.", "reason": "repeated", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : grep\nError       : The model has called grep 3 times over, with the same arguments and the same results\nCategory    : Logic\nTried       : nothing\nResult      : The model keeps repeating a call that gets it nowhere\nHint        : The call works, but gets the model nowhere. A note can point it elsewhere.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:07.702681+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1.8000000077026810645e+09,NULL,NULL,NULL,NULL,NULL,'grep','tmh2iarcubdx',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'pcf5htcljcdf','1f20576b-dde4-6b5f-8005-aa4f25ff3556','tools:145256b3-e073-3891-a024-7d0b4b8c0196','grep','de2990e9cd1e1055b9fcde37483e770b',NULL,1.79876179518261909489e+09,0);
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
INSERT INTO "recovery_runs" VALUES(1,'g73h5wzfvpdf','undoable','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22646',NULL,'2c6b555346b94b25a62b6bb03def05b5',0,0,1,'1f20576b-d63d-6849-bffe-e7ca4c329568',1,0,'1f20576b-d9d5-6f05-8004-b92930fcd563',NULL,'["26dwjh", "6w5s6j", "cavqhq", "fixps2", "iiophs", "ikqzgm", "nbaoq4", "vjsq4c", "w2jdbm", "zeaxyn"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'vylpotjawmhf','undoing','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22646',NULL,'1aa92106eac24019b5a6f7f4234fb1d8',0,0,1,'1f20576b-dace-65d4-bffe-dd7a48a82183',1,0,'1f20576b-db2d-6e09-8004-69ec454f0530',NULL,'["6w5s6j", "cavqhq", "fixps2", "iiophs", "ikqzgm", "mhbroa", "nbaoq4", "vjsq4c", "w2jdbm", "zeaxyn"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'vsk4hrtcupn5','parked','paused',1800000000.0,NULL,NULL,1,'vjit4h54sczl/22646',NULL,'04338d07898c467ca41c326f3222757b',0,0,1,'1f20576b-dc3c-6778-bffe-5aa03e9806b8',1,0,'1f20576b-dc44-6dad-8000-0bd41209f6ec',NULL,'["le7td5", "nbaoq4", "y2z5ww"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'xrlhvm5seibp','doubt','paused',1.80000000770268058771e+09,NULL,NULL,1,'vjit4h54sczl/22646',NULL,'58f7df78d3cc45a9bdf0eb2379891765',0,0,1,'1f20576b-dd13-6877-bffe-337d561b34ba',1,0,'1f20576b-dd1d-6423-8000-bbca12d472f1',NULL,'["25gw6p", "nbaoq4", "p2l6y4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(5,'pcf5htcljcdf','loop','paused',1.80000000770268058771e+09,NULL,NULL,1,'vjit4h54sczl/22646',NULL,'a0ecd82c05724657bca03f21ecc3605e',0,0,1,'1f20576b-dd79-630c-bffe-56df3f3db02e',1,0,'1f20576b-dde4-6b5f-8005-aa4f25ff3556',NULL,'["ea7zgo", "nbaoq4", "owprjj", "u643no"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration"], "unsaved": []}');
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
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_later_faults_by_fingerprint ON recovery_later_faults (fingerprint);
CREATE INDEX recovery_later_faults_by_category ON recovery_later_faults (category);
CREATE INDEX recovery_attempts_by_fingerprint ON recovery_attempts (fingerprint, strategy, outcome, started_at);
CREATE INDEX recovery_questions_by_status ON recovery_questions (status, seq);
CREATE INDEX recovery_questions_by_fingerprint ON recovery_questions (fingerprint, status, seq);
CREATE INDEX recovery_questions_by_sending ON recovery_questions (sending);
CREATE INDEX recovery_questions_by_step ON recovery_questions (step, status, seq);
CREATE INDEX recovery_questions_by_choice ON recovery_questions (choice, thread_id);
CREATE UNIQUE INDEX recovery_questions_by_id ON recovery_questions (id);
CREATE INDEX recovery_questions_by_run_id ON recovery_questions (run_id);
CREATE INDEX recovery_questions_by_dependency ON recovery_questions (dependency, status, wake_at, seq);
CREATE INDEX recovery_questions_by_automatic_at ON recovery_questions (automatic_at);
CREATE INDEX recovery_questions_backlog ON recovery_questions (status, fingerprint, parked_until, held_at, seq);
CREATE INDEX recovery_questions_by_incident_id ON recovery_questions (incident_id);
CREATE INDEX recovery_questions_by_parked_until ON recovery_questions (parked_until);
CREATE INDEX recovery_questions_by_thread_id ON recovery_questions (thread_id);
CREATE UNIQUE INDEX recovery_runs_by_id ON recovery_runs (id);
CREATE INDEX recovery_runs_by_owner ON recovery_runs (owner);
CREATE INDEX recovery_runs_by_thread_id ON recovery_runs (thread_id, is_open);
CREATE INDEX recovery_runs_by_ended_at ON recovery_runs (ended_at);
CREATE INDEX recovery_runs_by_status ON recovery_runs (status, seq);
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
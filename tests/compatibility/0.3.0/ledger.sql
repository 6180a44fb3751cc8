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
INSERT INTO "recovery_attempts" VALUES('thqiix24n4od',1,'retry',NULL,'v1:bc7073a1ffc7462a','failed','the service is busy',0.0,1800000000.0,1800000000.0);
INSERT INTO "recovery_attempts" VALUES('thqiix24n4od',2,'retry',NULL,'v1:bc7073a1ffc7462a','succeeded',NULL,2.0,1800000000.0,1800000002.0);
INSERT INTO "recovery_attempts" VALUES('wfkwzyfgj5sf',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000002.0,NULL);
INSERT INTO "recovery_attempts" VALUES('b5eym5mg2v5h',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000002.0,NULL);
INSERT INTO "recovery_attempts" VALUES('gguv37isltta',1,'escalate','permanent','wuaypl3ywe2c','asked',NULL,0.0,1800000002.0,NULL);
INSERT INTO "recovery_attempts" VALUES('syznzg3wgwgl',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000002.0,NULL);
INSERT INTO "recovery_attempts" VALUES('74lousdrwnou',1,'escalate','permanent','v1:7ef71189e22c1937','asked',NULL,0.0,1800000002.0,NULL);
CREATE TABLE recovery_doubts (
	attempt TEXT NOT NULL, 
	likeness TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	checkpoint_id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	step TEXT, 
	PRIMARY KEY (attempt, likeness)
);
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
INSERT INTO "recovery_incidents" VALUES(1,'thqiix24n4od','search',NULL,NULL,'the service is busy','transient','AGENT_OVERLOADED',NULL,'v1:bc7073a1ffc7462a','The service is out of capacity. Retry later, or use another.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 31, in run_sync
  File "[redacted]tests/kit.py", line 39, in __call__
Failure: the service is busy','recovered',NULL,1800000000.0,1800000002.0,NULL,0,2.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(2,'wfkwzyfgj5sf','work','node',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/node.py", line 125, in run
  File "[redacted]recovery_engine/graph/node.py", line 91, in _run_as_node
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/_internal/_runnable.py", line 476, in invoke
  File "[redacted]tests/compatibility/stored.py", line 52, in fetch
  File "[redacted]tests/compatibility/stored.py", line 47, in work
Failure: access denied','escalated',NULL,1800000002.0,NULL,'ng4ad2jm6nyd',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(3,'b5eym5mg2v5h','load','bulk',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/stored.py", line 55, in load
  File "[redacted]tests/compatibility/stored.py", line 47, in work
Failure: access denied','escalated',NULL,1800000002.0,1800000002.0,'qo5deks7ask3',0,0.0,NULL,'{"id": 2}');
INSERT INTO "recovery_incidents" VALUES(4,'gguv37isltta','load','bulk',NULL,'1 of 3 items failed, such as: access denied','permanent','PARTIAL_SUCCESS',NULL,'wuaypl3ywe2c','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/attempt.py", line 198, in _through_gate
  File "[redacted]recovery_engine/core/attempt.py", line 255, in _run
  File "[redacted]recovery_engine/core/attempt.py", line 287, in _checked
  File "[redacted]recovery_engine/core/timeout.py", line 20, in within_timeout
  File "[redacted]recovery_engine/kinds/function.py", line 93, in run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]tests/compatibility/stored.py", line 55, in load
  File "[redacted]tests/compatibility/stored.py", line 47, in work
Failure: access denied','escalated',NULL,1800000002.0,NULL,'qo5deks7ask3',NULL,NULL,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(5,'syznzg3wgwgl','mail','tools',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
  File "[redacted]recovery_engine/core/guard.py", line 62, in run_async
  File "[redacted]recovery_engine/agents/tools.py", line 203, in _run
  File "[redacted]recovery_engine/core/modes.py", line 50, in run
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1102, in execute
  File "[redacted]langgraph/prebuilt/tool_node.py", line 1000, in _execute_tool_sync
  File "[redacted]langchain_core/tools/base.py", line 766, in invoke
  File "[redacted]langchain_core/tools/base.py", line 1134, in run
  File "[redacted]langchain_core/tools/base.py", line 1100, in run
  File "[redacted]langchain_core/tools/structured.py", line 153, in _run
  File "[redacted]tests/compatibility/stored.py", line 58, in <lambda>
  File "[redacted]tests/compatibility/stored.py", line 47, in work
Failure: access denied','escalated',NULL,1800000002.0,NULL,'fixpgkwle6zf',0,0.0,NULL,NULL);
INSERT INTO "recovery_incidents" VALUES(6,'74lousdrwnou','mail','agent',NULL,'access denied','permanent','FORBIDDEN',NULL,'v1:7ef71189e22c1937','Access was refused. Check what this caller is allowed to do.','Traceback (most recent call last):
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
  File "[redacted]tests/compatibility/stored.py", line 58, in <lambda>
  File "[redacted]tests/compatibility/stored.py", line 47, in work
Failure: access denied','escalated',NULL,1800000002.0,NULL,'4eckeiv5odxm',0,0.0,NULL,NULL);
CREATE TABLE recovery_intents (
	"key" TEXT NOT NULL, 
	thread_id TEXT, 
	at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	run TEXT, 
	step TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "recovery_intents" VALUES('v7hdpu5etpccs7bnfucb5nnptb','node',1800000002.0,1800000002.0,'24ccclumknbaf6fguuc74faml5',NULL);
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
INSERT INTO "recovery_questions" VALUES(1,'tpbkbhmizji6','wfkwzyfgj5sf','node','answered','{"id": "tpbkbhmizji6", "incident_id": "wfkwzyfgj5sf", "type": "error_escalation", "step": "work", "thread_id": "node", "call": null, "last_message": null, "metadata": {}, "value_keys": {"partial": {"trail": "list (added to the present one)"}, "alternative": {"trail": "list"}}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Run it again with changed input"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this step, continue (later steps see the old state)"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : work\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Run it again with changed input\n  B) Continue with a result that you supply\n  C) Skip this step, continue (later steps see the old state)\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": true, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:02+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "object"}, "needs_value": ["A", "B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000002.0,'{"choice": "retry", "value": null, "note": "access granted", "by": "person"}',1800000002.0,NULL,NULL,NULL,'work','v1:7ef71189e22c1937','retry',NULL,NULL,NULL,NULL,NULL,1798761781655843920,NULL,NULL,NULL,NULL,'ng4ad2jm6nyd','1f20576b-5ae9-6516-8000-4a1611446ca7','work:74a10880-3503-6259-a29f-50520c81166c','graphs.<locals>.fetch','b37a79e6daed0210c9c8028a4d1bee9b',NULL,1.79876178147783374787e+09,0);
INSERT INTO "recovery_questions" VALUES(2,'ce73dcxwh6vp','gguv37isltta','bulk','open','{"id": "ce73dcxwh6vp", "incident_id": "gguv37isltta", "type": "partial_success", "step": "load", "thread_id": "bulk", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "1 of 3 items failed, such as: access denied", "category": "permanent", "code": "PARTIAL_SUCCESS", "fingerprint": "wuaypl3ywe2c", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "retry", "label": "Retry only failed items"}, {"key": "B", "action": "continue", "label": "Continue with successful items, skip failed"}, {"key": "C", "action": "cancel", "label": "Cancel all"}], "report": "PARTIAL SUCCESS\n================================\nSuccessful : 2 / 3\nFailed     : 1 item\nHint       : Access was refused. Check what this caller is allowed to do.\n================================\nFailed items:\n  - 2: access denied\n\nOptions:\n  A) Retry only failed items\n  B) Continue with successful items, skip failed\n  C) Cancel all", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:02+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {}, "needs_value": [], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000002.0,NULL,NULL,NULL,NULL,NULL,'load','wuaypl3ywe2c',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'qo5deks7ask3','1f20576b-5b96-6ec4-8000-f994d49336ff','load:3b0fb48b-cac0-368e-bc4a-b82e75a1bdf5','graphs.<locals>.load','f1125a7423d25d45804d480e7cee665d',NULL,1.79876178152387356757e+09,0);
INSERT INTO "recovery_questions" VALUES(3,'sqjqx4lsj54b','syznzg3wgwgl','tools','open','{"id": "sqjqx4lsj54b", "incident_id": "syznzg3wgwgl", "type": "error_escalation", "step": "mail", "thread_id": "tools", "call": null, "last_message": null, "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:02+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000002.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'fixpgkwle6zf','1f20576b-5bef-65ca-8000-a8365ad9d623','run_tools:4f049cd4-90b5-4757-954c-2225ae28fb0a-admnh4ix','mail','cfb42a131d51a28b47aaed916fe0835e',NULL,1.79876178155838346481e+09,0);
INSERT INTO "recovery_questions" VALUES(4,'kope5fvvp7bi','74lousdrwnou','agent','open','{"id": "kope5fvvp7bi", "incident_id": "74lousdrwnou", "type": "error_escalation", "step": "mail", "thread_id": "agent", "call": null, "last_message": "order", "metadata": {}, "value_keys": {}, "error": "access denied", "category": "permanent", "code": "FORBIDDEN", "fingerprint": "v1:7ef71189e22c1937", "hint": "Access was refused. Check what this caller is allowed to do.", "reason": "permanent", "tried": "nothing", "options": [{"key": "A", "action": "alternative", "label": "Hand it to the model (a note guides the model; a value changes the arguments and runs it)"}, {"key": "B", "action": "partial", "label": "Continue with a result that you supply"}, {"key": "C", "action": "skip", "label": "Skip this call; the model is told, and continues"}, {"key": "D", "action": "stop", "label": "Stop the task"}, {"key": "R", "action": "retry", "label": "Retry as it is"}], "report": "ERROR ESCALATION\n================================\nFailed step : mail\nError       : access denied\nCategory    : Permanent\nTried       : nothing\nResult      : Permanent error; a retry will not help\nHint        : Access was refused. Check what this caller is allowed to do.\n================================\nOptions:\n  A) Hand it to the model (a note guides the model; a value changes the arguments and runs it)\n  B) Continue with a result that you supply\n  C) Skip this call; the model is told, and continues\n  D) Stop the task\n  R) Retry as it is", "may_have_acted": false, "effects": [], "unsafe": false, "operator_only": [], "idempotency_key": null, "undoable": [], "cannot_undo": [], "last_time": null, "asked_at": "2027-01-15T08:00:02+00:00", "not_before": null, "parked": false, "dependency": null, "held": false, "status": "open", "answer": null, "answered_at": null, "answered_by": null, "outcome": null, "outcome_error": null, "waits_because": null, "refused": null, "takes": {"A": "object", "B": "any"}, "needs_value": ["B"], "user_message": "We ran into a problem, and have passed it on to a person."}',1800000002.0,NULL,NULL,NULL,NULL,NULL,'mail','v1:7ef71189e22c1937',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'4eckeiv5odxm','1f20576b-5c65-6d89-8001-6072f340998f','tools:4a4b4809-7414-5210-3bd2-ea79177eb2e8','mail','8fc98cc3109a3ed843f59b6dc2960de4',NULL,1.79876178161361694332e+09,0);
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
INSERT INTO "recovery_runs" VALUES(1,'ng4ad2jm6nyd','node','paused',1800000002.0,NULL,NULL,1,'vjit4h54sczl/22556',NULL,'a85b9b926a1c490c83d28207037c4c14',0,0,1,'1f20576b-5aa2-6a91-bffe-f34118f8f43c',1,0,'1f20576b-5ae9-6516-8000-4a1611446ca7',NULL,'["cnchpn", "l6tw5t", "nbaoq4", "ucme7m"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(2,'qo5deks7ask3','bulk','paused',1800000002.0,NULL,NULL,1,'vjit4h54sczl/22556',NULL,'0dfe576c92eb44669a0442ad45a1f3a1',0,0,1,'1f20576b-5b8a-6992-bffe-cc18017c8123',1,0,'1f20576b-5b96-6ec4-8000-f994d49336ff',NULL,'["a77io4", "nbaoq4", "phpcch"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(3,'fixpgkwle6zf','tools','paused',1800000002.0,NULL,NULL,1,'vjit4h54sczl/22556',NULL,'9eef375b688647fa9acf1fdfa21317f9',0,0,1,'1f20576b-5be3-6ce4-bffe-4c86ecf970c9',1,0,'1f20576b-5bef-65ca-8000-a8365ad9d623',NULL,'["2jqf2h", "4x7pyt", "hlbrrw", "nbaoq4"]',NULL,0,NULL,0,0,10007,'{}','{"configurable": [], "metadata": [], "unsaved": []}');
INSERT INTO "recovery_runs" VALUES(4,'4eckeiv5odxm','agent','paused',1800000002.0,NULL,NULL,1,'vjit4h54sczl/22556',NULL,'1d0de10d77904ad9a6f68e47a346cd56',0,0,1,'1f20576b-5c3e-60f2-bffe-aa34917e4d89',1,0,'1f20576b-5c65-6d89-8001-6072f340998f',NULL,'["cf5u5j", "ea7zgo", "nbaoq4", "u643no", "y4mr5x"]',NULL,0,NULL,0,0,9999,'{}','{"configurable": [], "metadata": ["ls_integration"], "unsaved": []}');
CREATE TABLE recovery_totals (
	minute DOUBLE NOT NULL, 
	step TEXT NOT NULL, 
	healthy BIGINT NOT NULL, 
	PRIMARY KEY (minute, step)
);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'load',2);
INSERT INTO "recovery_totals" VALUES(1800000000.0,'model',1);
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
INSERT INTO "recovery_words" VALUES(1,'the service is busy search');
INSERT INTO "recovery_words" VALUES(2,'access denied work node');
INSERT INTO "recovery_words" VALUES(3,'access denied load bulk {"id": 2}');
INSERT INTO "recovery_words" VALUES(4,'1 of 3 items failed, such as: access denied load bulk');
INSERT INTO "recovery_words" VALUES(5,'access denied mail tools');
INSERT INTO "recovery_words" VALUES(6,'access denied mail agent');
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
CREATE UNIQUE INDEX recovery_incidents_by_id ON recovery_incidents (id);
CREATE INDEX recovery_incidents_by_run_id ON recovery_incidents (run_id);
CREATE INDEX recovery_incidents_by_category ON recovery_incidents (category, started_at, seq);
CREATE INDEX recovery_incidents_by_fingerprint ON recovery_incidents (fingerprint, started_at, seq);
CREATE INDEX recovery_incidents_by_result ON recovery_incidents (result, started_at, seq);
CREATE INDEX recovery_incidents_by_ended_at ON recovery_incidents (ended_at, started_at);
CREATE INDEX recovery_incidents_by_step ON recovery_incidents (step, started_at, seq);
CREATE INDEX recovery_incidents_by_correlation_id ON recovery_incidents (correlation_id);
CREATE INDEX recovery_incidents_by_thread_id ON recovery_incidents (thread_id, started_at, seq);
CREATE INDEX recovery_incidents_by_started_at ON recovery_incidents (started_at, seq);
CREATE INDEX recovery_later_faults_by_fingerprint ON recovery_later_faults (fingerprint);
CREATE INDEX recovery_later_faults_by_category ON recovery_later_faults (category);
CREATE INDEX recovery_attempts_by_fingerprint ON recovery_attempts (fingerprint, strategy, outcome, started_at);
CREATE INDEX recovery_questions_by_thread_id ON recovery_questions (thread_id);
CREATE INDEX recovery_questions_by_step ON recovery_questions (step, status, seq);
CREATE INDEX recovery_questions_by_parked_until ON recovery_questions (parked_until);
CREATE INDEX recovery_questions_by_status ON recovery_questions (status, seq);
CREATE INDEX recovery_questions_by_fingerprint ON recovery_questions (fingerprint, status, seq);
CREATE INDEX recovery_questions_by_sending ON recovery_questions (sending);
CREATE INDEX recovery_questions_by_choice ON recovery_questions (choice, thread_id);
CREATE UNIQUE INDEX recovery_questions_by_id ON recovery_questions (id);
CREATE INDEX recovery_questions_by_automatic_at ON recovery_questions (automatic_at);
CREATE INDEX recovery_questions_by_run_id ON recovery_questions (run_id);
CREATE INDEX recovery_questions_backlog ON recovery_questions (status, fingerprint, parked_until, held_at, seq);
CREATE INDEX recovery_questions_by_dependency ON recovery_questions (dependency, status, wake_at, seq);
CREATE INDEX recovery_questions_by_incident_id ON recovery_questions (incident_id);
CREATE INDEX recovery_runs_by_status ON recovery_runs (status, seq);
CREATE UNIQUE INDEX recovery_runs_by_id ON recovery_runs (id);
CREATE INDEX recovery_runs_by_owner ON recovery_runs (owner);
CREATE INDEX recovery_runs_by_thread_id ON recovery_runs (thread_id, is_open);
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
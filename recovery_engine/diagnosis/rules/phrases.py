"""Rules on words.

Phrases are regular expressions, separated by `;` or a new line, that match from the start of a
word. ` ~ ` stands for a few words of the same sentence. They see text as `words.plain` leaves it:
lower case, identifiers split into words, no quotes, `@` for a URL, a path or a tool's name,
"cannot" for its synonyms, `flag` for any `--option`, and `run command` before a quoted command that
the reader is told to run. Of two phrases with one weight, the earlier decides.

A phrase is for wording that real programs use. Prefer mending a kind, as `missing` and `families`
do, to adding a phrase for one message.
"""

from recovery_engine.diagnosis.rules.missing import AT_THE_SERVICE, IN_THE_CALL, IN_THE_SET_UP
from recovery_engine.diagnosis.rules.set_up import SET_UP, UNFINISHED
from recovery_engine.diagnosis.rules.weight import Table, Weight

_TRANSIENT: Table = {
    # A complaint about an argument called "timeout" is not a timeout.
    ("VALIDATION_FAILED", Weight.PHRASE): r"""
        (unknown|unexpected|unrecognized|unsupported) (\w+ )?(param|argument|option)
        invalid (\w+ )?(param|argument(?!$)|option); invalid (\w+ ){0,3}timeout; invalid value
        (unknown|unexpected|unrecognized) (\w+ )?(field|flag|keyword|property); unknown url type
        timeout (value )?(must|should be|cannot be); (maximum|max) allowed
        tool (use|call) ids? ~ (without|did not have|not found)""",
    ("RATE_LIMIT_EXCEEDED", Weight.PHRASE): r"""
        rate ?limit; throttl; slow down; (requests|tokens|calls) per (min|sec|hour)
        too many (\w+ )?(calls|attempts); flood (control|wait)
        resource (has been )?exhausted; concurrency limit; too (quickly|frequent|fast|often)""",
    ("DNS_FAILURE", Weight.PHRASE): """
        name or service not known; failure in name resolution; nodename nor servname; no such host
        getaddrinfo; cannot (resolve|translate) host; name not resolved; temporary failure resolving
        dns (resolution|lookup|error); no address associated with; hostname cannot be found""",
    ("CONNECTION_REFUSED", Weight.PHRASE): """
        connection ~ refused; actively refused; refused (to connect|the connection)""",
    ("LOCK_CONTENTION", Weight.PHRASE): r"""
        (database|table|file|resource|row) is (locked|busy); lock (wait )?timeout; resource busy
        cannot (get|obtain|acquire) ~ lock; lock ~ held by; cannot lock; waiting for ~ lock\b
        (used|accessed|locked|held|opened) by another; (acquiring|obtaining) (\w+ ){0,2}lock\b
        (already|(update|operation|deployment) is( currently)?) in progress""",
    ("TRANSACTION_CONFLICT", Weight.PHRASE): """
        cannot serialize access; serialization failure; write conflict; restart(ing)? transaction
        concurrent (update|modification); contention; conflict with recovery; code = aborted
        by (a concurrent|another (transaction|writer))""",
    ("TIMEOUT", Weight.PHRASE): r"""
        (?<!hold )(?<!offer )(?<!cart )timed ?out(?! of\b); (took|taking|takes) too long
        deadline (exceeded|expired); time ?out ~ (exceeded|expired|reached|occurred)
        (read|write|connect|connection|request|gateway|handshake|socket|statement|i/o) timeout
        timeout (error|exception|after|while|waiting|of \d); did not respond
        no response (from|within|after); within (the )?(\w+ )?(timeout|deadline|time limit)
        time limit (exceeded|reached); cannot (get|obtain|acquire) (an? )?(\w+ )?connection
        (did not|cannot) (finish|complete|reply|answer|return|load) ~ in \d[\d.]* ?(m?s|sec|min)
        ((did not|cannot) ~ within|(gave|giving) up after|took more than) \d+ ?(m?s\b|sec)""",
    ("AGENT_OVERLOADED", Weight.PHRASE): r"""
        overloaded; (server|service|system|agent) (is )?(too )?busy; too many (connections|clients)
        connection slots; pool ~ (exhausted|is full); queue (is )?full; (heavy|high) (load|traffic)
        max number of clients; queue pool limit; no deployments available; max (user )?connections
        no (available|healthy|idle|free) (worker|server|instance|node|channel|slot|connection)""",
    ("SERVICE_UNAVAILABLE", Weight.PHRASE): r"""
        service (is )?unavailable; (temporarily|currently) (unavailable|not available|down|cannot)
        no healthy upstream; (under|for|scheduled|undergoing) maintenance; is (starting|warming) up
        is (still )?(loading|initializing); is (shutting down|restarting|in recovery)
        leader ~ (changed|election); no (endpoints|hosts?|nodes?|brokers?) available
        not (yet )?(ready|accepting); read only replica; no (primary|leader); not (the )?leader for
        (service|server|cluster|api|site|database) is (currently )?down\b
        circuit (breaker )?(is )?open; being (provisioned|rebuilt|restarted|reindexed)
        did not (start up|become (ready|healthy))
        (server|service|api|system|provider)s? (is |are )?(\w+ly )?(experiencing|having)
        not (the )?(master|writable primary)\b; loading the dataset; failover""",
    ("TEMPORARY_FAILURE", Weight.PHRASE): "retrying ~ may (solve|help|succeed|fix|resolve)",
    ("BAD_GATEWAY", Weight.PHRASE): "bad gateway; upstream connect error; bad response from",
    ("INCOMPLETE_RESPONSE", Weight.PHRASE): r"""
        incomplete (chunked )?read; ended prematurely; premature (close|end); early eof
        stream (ended|closed|was reset|interrupted|disconnected|removed); rst stream
        unexpected eof(?! while (parsing|looking)); payload is not completed
        stream error: stream id; incomplete stream; without sending (the |a )?complete
        (stream|response|generation|request)\b ~ (ended|finished|stopped) (without|before|early|but)
        (stream|sse)\b ~ (truncated|incomplete|idle(?! session)|stalled|cut off|terminated)
        (never|not) received? ~ (completed|final|terminal|done|stop) (event|chunk)
        (no|missing|without( a)?) finish reason; no generations? ~ stream; before message length
        error (when |while )?reading (the )?(response )?body; eof received
        lost synchronization; packet sequence number; unexpected event order
        received \d+ ~ of (an |the )?expected \d""",
    ("CONNECTION_FAILED", Weight.PHRASE): r"""
        connection (was |has been |is |unexpectedly )?(reset|abort|closed|lost|dropped|broke)
        connection (was )?(terminated|interrupted|failure|is bad); reset by peer; broken pipe
        (closed|lost|terminating|dropped) (the )?connection; (server|socket|stream) disconnected
        has gone away; socket hang up; hung up unexpectedly; link (failure|is down)
        (network|host|cluster|server|endpoint) (is )?unreachable; (network|host) (is )?down
        forcibly closed; eof (occurred|detected); unexpected disconnect; other side closed; goaway
        err (network changed|internet disconnected|empty response); empty reply; returned nothing
        closed network connection; bad record mac; ssl error: bad length; ssl (error )?syscall
        (read|write) tcp; no route to host; cursor (id \S+ )?not found
        \S: eof\b(?! while); error: terminated\W*$; failure when receiving data; no listener
        (socket|websocket|transport|channel|pipe) (is |was )?(closed|closing); nothing is listening
        session (was |has been )?(terminated|closed)
        (process|worker|runner) ~ (terminated|died|crashed); background loop ~ (errored|stopped)
        (worker|runner|kernel|engine|actor|executor)\b ~ (died|dead|lost|no longer running)\b
        (worker|runner|kernel|engine)\b ~ (stopped|exited|killed) (unexpectedly|prematurely)
        (worker|runner|kernel|engine)\b ~ unexpectedly (stopped|exited)
        (browser|page|tab|target|window) (has been |already )?(closed|crash); chrome not reachable
        context was destroyed; frame (was |got )?detached; (page|frame) is navigating
        interrupted by another; frame load interrupted; load request cancel
        (driver|selenium)\b[\s\S]{0,80}invalid session id; cannot find context with""",
}

_PERMANENT: Table = {
    ("QUOTA_EXHAUSTED", Weight.PHRASE): r"""
        quota ~ (exceeded|exhausted|reached); (exceeded|out of|over) ~ quota; quota of \d
        usage limit; upgrade (your|to a) ~ (plan|account|subscription|tier); credit balance
        plan upgrade; (monthly|daily) (limit|quota); free (tier|plan|trial) ~ (limit|exceeded)
        limit (\w+ )?\W{0,3}resets? (at |on )?(\d+(:\d+)? ?[ap]m|tomorrow|midnight)""",
    ("POLICY_REFUSAL", Weight.PHRASE): r"""
        blocked ~ (safety|policy|guardrail|filter); content (was )?(filter|blocked|moderation)
        (finish|block) reason:? (is )?(safety|recitation); (response|prompt|request) was blocked
        (unsafe|inappropriate|sensitive|harmful|prohibited|nsfw) (content|information|words)
        (policy|rule|guardrail|guideline|terms)s? violat; violat\w+ ~ (guideline|polic)
        guardrail ~ (triggered|intervened); (responsible ai|safety) (polic|setting|guideline)
        model refused; i cannot (assist|help|comply) with; (ip|you) ~ (blocked|banned)
        captcha; robots\.txt; not a bot; (cloudflare|bot) (challenge|protection|check|detect)
        unusual (traffic|activity); enable javascript; confirm your age; legal reasons""",
    ("FORBIDDEN", Weight.PHRASE): r"""
        forbidden; access (is |was )?denied; not (authori[sz]ed|allowed|permitted) to\b
        not have (\w+ ){0,2}(access|permission|authori[sz]ation|rights|privileges|licen[sc]e)
        (insufficient|not enough|missing|lacks?) (\w+ ){0,2}(permission|privilege|rights)
        (permission|access) to ~ (denied|restricted|not (allowed|permitted|granted))
        gated repo; protected branch; not accessible by; hook declined; missing access
        (is|are) private; no (access|permission) to; authori[sz]ation (failed|denied)
        (only available|available only) (to|for|on); requires a ~ (plan|subscription)
        not (been )?granted; row level security; access (not allowed|blocked|restricted)
        not (available|included) (on|for|in|with) (\w+ ){1,2}(plan|tier|account|subscription)
        unauthori[sz]ed operation; operation not allowed; not (eligible|entitled) (for|to)
        (paid|pro|premium|enterprise) (plan|tier|subscription)
        (need to|must) be (an?|the) (\w+ )?(admin|owner); not subscribed to""",
    ("RETIRED", Weight.PHRASE): """
        no longer (available|supported|exists|maintained); decommissioned; discontinued
        permanently (removed|deleted|disabled|closed); (has been|was) (deleted|archived|removed)""",
    ("MODEL_NOT_FOUND", Weight.PHRASE): "unknown model",
    ("NOT_FOUND", Weight.PHRASE): r"""
        http (error|exception)\W{1,4}not found; manifest ~ unknown; video (is )?unavailable
        cannot resolve to an?\b""",
}

_LOGIC: Table = {
    ("INVALID_QUERY", Weight.PHRASE): r"""
        syntax error; error in your sql; (ambiguous|invalid) column; column ~ ambiguous
        operator does not exist; must appear in the group by; cannot query field
        no (open |active )?transaction; number of bindings; invalid identifier
        unrecognized (name|token); (binder|parser) error; one statement at a time""",
    ("CONSTRAINT_VIOLATION", Weight.PHRASE): """
        constraint violat; duplicate key; (foreign key|unique|check) constraint""",
    ("RECURSION_LIMIT", Weight.PHRASE): """
        recursion (limit|depth); (iteration|step|turn) limit; max(imum)? (iterations|turns|steps)
        call stack size""",
    ("CONTEXT_OVERFLOW", Weight.PHRASE): r"""
        context (length|window); token limit; too many tokens; exceed ~ tokens; tokens ~ exceed
        max(imum)? (completion |output |new )?tokens (limit )?(was )?(reached|exceeded)
        (finish|stop) reason:? (is |was )?(length|max tokens); length limit was reached
        exceed\w* ~ token (max|limit)""",
    ("PAYLOAD_TOO_LARGE", Weight.PHRASE): r"""
        too (large|big|long); exceed\w* ~ (size|length|bytes); size ~ exceed
        (size|length) limit""",
    ("METHOD_NOT_ALLOWED", Weight.PHRASE): r"""
        method not (allowed|supported); does not support; is not a \w+ command""",
    ("ELEMENT_NOT_FOUND", Weight.PHRASE): """
        strict mode violation; not a valid selector; intercepts pointer events
        no (node|element) found for
        element ~ not (visible|interactable|clickable|attached|enabled|editable|an)""",
    ("CONFLICT", Weight.PHRASE): r"""
        already exists; merge conflict; conflict( \(|:); non fast forward; updates were rejected
        would be overwritten; unrelated histories; (nothing|no changes) to commit
        divergent branches; is already in use by; unmerged (files|paths); (already|cannot be) cancel
        (unstaged|uncommitted|local) changes; patch (failed|does not apply); hunk ~ failed
        (modified|changed) since; (file|document|record) (has been|was) (\w+ly )?(modified|changed)
        (name|username|slug) (is )?(already )?taken; detached head
        not (currently )?on (a|any) branch; no commits between; is immutable
        already checked out; not fully merged; not possible to fast forward
        other objects depend""",
    ("INVALID_OUTPUT", Weight.PHRASE): r"""
        cannot (parse|decode|deserialize|unmarshal); (invalid|malformed|not valid) (json|xml|yaml)
        expecting (value|property name); unexpected (token|end of); pars(e|ing) (error|failure)
        not well formed; not an? (\w+ )(file|archive)\b; unterminated; unexpected eof while
        corrupt\w* (\w+ )?(file|image|archive|pdf|patch)
        (file|image|archive|pdf) (\w+ ){0,3}(corrupt|truncated); ran out of input
        invalid load key; no element found: line; unclosed (string|tag|quot)""",
    ("VALIDATION_FAILED", Weight.TYPE): r"validation errors? for; input validation error",
    ("INVALID_MESSAGE", Weight.PHRASE): """
        malformed (request|message|input|body); invalid (assistant|user|system|tool) message""",
    # A tool's error in these words is a crash, which may have come after the tool acted.
    ("CODE_ERROR", Weight.PHRASE): r"""
        has no attribute; object (is not|cannot be|does not support); division by zero
        out of (range|bounds); outside ~ range; unsupported operand; positional argument
        cannot (convert|read propert|broadcast|reshape|destructure|iterate); values to unpack
        not (json |msgpack )?serializable; shapes ~ (not aligned|cannot be); size mismatch
        must match the size; event loop is (closed|already running); no (running|current) event loop
        changed size during iteration; cannot be called from; math domain error; is not a function
        can only concatenate; unhashable type; none type object; nonetype; is not (defined|iterable)
        not (in (the )?(list|index|axis)|hashable); truth value of; same device; nil pointer
        (input|missing) variables; missing some input keys; unknown (node|channel); codec cannot
        (closed|stopped) (file|database|cursor); (client|cursor) (has been|is|already) closed
        wrong number of arguments; (takes|does not take) ~ arguments?\b; out of sync
        inconsistent numbers; (null|undefined|none) is not an?\b(?! local); unexpected keyword
        cannot access (local|free) variable; referenced before assignment; multiple values for
        attached to a different (event )?loop; different (task|thread) than; same thread
        unlocked lock; index error; key error; substring not found; beyond the end of
        not assignable to; is a directory; error ts\d{4}; error\[e\d{4}\]
        generator (did not|already|raised|ignored); assert \S+ (==|!=|in|is)\b
        (compilation|type check(ing)?) (error|failed); javascript (error|exception)""",
}

_ARGUMENTS: Table = {
    ("VALIDATION_FAILED", Weight.PHRASE): r"""
        validation (error|failed); field required; (missing|required) (required )?(field|param|arg)
        is a required property; input should be; extra (inputs|fields) ~ not permitted
        must be (one of|between|greater|less|at least|at most|positive|of type|followed by)
        must be an? (valid|string|integer|number|list|array|object|dict|boolean); must alternate
        invalid (schema|type|format|input|enum|date|url|reference format); failed validation
        dimension ~ (mismatch|does not match|expected|got)\b; expect\w* ~ dimension
        (must not|cannot) be (empty|null|none|blank); must (be non ?|not contain )empty
        (parameter|param|argument|field) ~ (not supported|is required|is invalid|not allowed)
        did not match any; unknown revision; file ~ not been read""",
}

PHRASES = (
    *(IN_THE_CALL, IN_THE_SET_UP, SET_UP, _TRANSIENT, UNFINISHED),
    *(_PERMANENT, AT_THE_SERVICE, _LOGIC, _ARGUMENTS),
)

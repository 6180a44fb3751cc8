"""Phrases that outweigh a status, because the status misleads. `phrases` has the notation."""

from recovery_engine.diagnosis.rules.weight import Table, Weight

_SECRET = "(api ?key|access key|secret key|subscription key|(access|auth|api|bearer) token)"
# Every statement fails so until the rollback, whatever earlier fault the message goes on to quote.
NEEDS_ROLLBACK = (
    r"(pending rollback|in failed sql ?transaction|current transaction (is aborted|cannot be)"
    r"|error occurred in the current transaction|transaction ~ rolled back due to a previous"
    r"|until invalid (\w+ )?transaction is rolled back|rollback only|uncommittable transaction"
    r"|(closed|inactive) transaction\b|transaction (is inactive|already closed)"
    r"|no further sql can be emitted)"
)

# What follows these is a name or a value, which may spell any other fault.
_QUOTING: Table = {
    ("CODE_ERROR", Weight.CERTAIN): NEEDS_ROLLBACK,
    ("INVALID_QUERY", Weight.OVERRULING): r"""
        no such column; has no column; unknown column; syntax error at or near
        column (\S+ ){1,10}does not exist; invalid input syntax for""",
    ("MISSING_SCHEMA", Weight.OVERRULING): "no such table",
    ("CONSTRAINT_VIOLATION", Weight.OVERRULING): """
        constraint failed; violates ~ constraint; duplicate entry""",
    ("CODE_ERROR", Weight.OVERRULING): "invalid literal for; cannot convert string to",
    ("VALIDATION_FAILED", Weight.OVERRULING): """
        unrecognized arguments; following arguments are required; invalid choice""",
}

# These come before the rest so that a limit's period is read before the word "quota" is.
_DECISIVE: Table = {
    ("VALIDATION_FAILED", Weight.CERTAIN): "error invoking tool ~ with error",
    ("METHOD_NOT_ALLOWED", Weight.CERTAIN): "is not a valid tool",
    # The provider rejects what its own model wrote, and often quotes it.
    ("INVALID_OUTPUT", Weight.CERTAIN): r"""
        (error parsing|cannot parse) (the )?(models? )?(tool|function) ?call
        (tool|function) call (validation|parsing) failed; (tool|function) call ~ cannot be parsed
        model (produced|generated|emitted|returned) (an? )?(invalid|malformed|unpars)
        cannot (call a function|generate json); tool choice is \w+, but (the )?model
        generated json does not match; model output cannot be parsed""",
    ("SESSION_EXPIRED", Weight.OVERRULING): r"""
        mcp ?error\b.{0,50}session (has been |has |was |is )?(terminated|not found|expired)
        mcp ?error\b.{0,50}(invalid|unknown|expired) session; no valid session id
        mcp ?error\W{1,4}(32000: )?connection closed\W*$
        mcp session ~ (closed|terminated|not found)
        (32001|32600|jsonrpc)\b.{0,60}session (has been )?(terminated|not found)""",
    ("MISSING_COMMAND", Weight.OVERRULING): r"""
        env: \S+ no such file
        spawn \S+ enoent; cannot (spawn|run program)[\s\S]{0,200}no such file
        executable file not found""",
    ("CONNECTION_FAILED", Weight.OVERRULING): "getaddrinfo enoent",
    ("OUT_OF_RESOURCES", Weight.OVERRULING): "flood stage; disk watermark",
    ("AUTHENTICATION_FAILED", Weight.CERTAIN): rf"""
        cannot resolve authentication method; did not find ~ api (key|token)
        illegal header value b?bearer; validation errors? for ~ {_SECRET}\s+(field|input)""",
    # A client that checks its set-up in a validator raises whatever it finds as a ValidationError.
    ("MISCONFIGURED", Weight.CERTAIN): r"""
        validation errors? for [\w ]*settings\b; cannot automatically map ~ tokeni[sz]er
        validation errors? for [\w ]+\s+(root\s+|value error, )cannot (load|import|find)""",
    # A library that has moved on says so in whatever class is at hand.
    ("VERSION_MISMATCH", Weight.CERTAIN): r"""
        (was removed|no longer supported) in (the )?(?!v\d)[a-z]+ ?[>= ]=?\d+\.\d
        generated code is out of date""",
    # One connection was used by two tasks at once, and no lock is held.
    ("CODE_ERROR", Weight.OVERRULING): "cannot perform operation: another operation",
    ("CONNECTION_FAILED", Weight.CERTAIN): r"""
        type error: (cannot fetch|terminated|load failed|network error( when.*)?)\s*$
        type error:? \(?fetch failed""",
    ("QUOTA_EXHAUSTED", Weight.OVERRULING): r"""
        insufficient quota; per day per (project|user|model); quota ~ limit: 0\b
        quota ~ (metric|limit|named) ~ per day""",
    ("CONTEXT_OVERFLOW", Weight.OVERRULING): r"""
        maximum context (length|window|size); context (length|window|size|limit) ~ exceed
        exceed\w* ~ context (length|window|size|limit); context (window )?overflow
        (prompt|input|conversation|context) (is |was )?too (long|large); too many input tokens
        input token count ~ exceed; reduce the length of the (messages|prompt|input)
        longer than the (specified )?maximum (model|sequence) length; prompt token count ~ exceed
        tokens? ~ too large for model; inputs? tokens \+ ~ must be""",
    ("PAYLOAD_TOO_LARGE", Weight.OVERRULING): """
        (request|payload|entity|body|message) (is )?too large; message larger than max
        (metadata|header( list)?|message|payload) (size |is )?(exceeds|larger|bigger) ~ limit""",
    ("RATE_LIMIT_EXCEEDED", Weight.OVERRULING): r"""
        quota ~ per (minute|second|\d+ seconds); per minute per (project|user|model|base)
        exceeded your current quota[\s\S]{0,700}retry (in|delay)
        rate limit.{0,300}(try again|retry) (in|after) \d
        (quota|limit) (will )?resets? (in|after) \d[\d.]* ?(m?s|sec\w*)\b; (is|are) cooling down""",
}

_CARDS: Table = {
    # A payment service gives a 402 for the customer's card, and not for the caller's credit.
    ("POLICY_REFUSAL", Weight.OVERRULING): r"card (error|(was |is |has been )?declined)",
}

_SPENT: Table = {
    ("QUOTA_EXHAUSTED", Weight.OVERRULING): r"""
        exceeded (your )?(current|monthly) quota; credit balance ~ (low|empty|zero|negative)
        balance (is )?(too low|insufficient); insufficient (\w+ )?(credit|balance|funds|quota)
        (out of|not enough|no|more|not have any) credits; out of (\w+ )?(funds|usage)
        (credits?|balance|budget|funds) ~ (ran out|run out|exhausted|depleted|spent|used up)
        (spend|spending|billing|budget|credit|plan|hard) (limit|cap) ~ (reached|exceeded|hit)
        (reached|exceeded|hit) ~ (spend|spending|billing|budget|credit|plan) (limit|cap)
        (monthly|daily|weekly) ~ (quota|limit|credits|allowance) ~ (reached|exceeded|exhausted|used)
        (reached|exceeded|exhausted|used) ~ (monthly|daily|weekly) ~ (quota|limit|credit|allowance)
        (reached|exceeded|exceeds|hit) your ~ usage limit; budget (has been )?exceeded
        billing ~ (not (been )?(enabled|active)|disabled); requires billing; payment required
        (trial|subscription|plan) (has |is )?(expired|ended); (spent|exhausted) ~ budget
        (add|buy|purchase) (more |\d+ )?(funds|credits); check your (plan and )?billing
        (top up|recharge) (your )?(account|balance|credit); (overdue|unpaid) (payment|balance|bill)
        (used|consumed|spent|exhausted) all ~ (credits|quota|allowance); run out of searches
        (no|not have an?) (\w+ )?quota; (calls|requests|tokens|searches|credits) (per|a|/) month
        (plans?|included) (\w+ ){0,2}(limit|usage|credits) ~ (exceeded|reached|used); in arrear""",
    ("POLICY_REFUSAL", Weight.OVERRULING): r"""
        content (management |filtering )?polic; safety (system|filter|reasons)
        (country|region|territory|location) (is |are )?not supported; unsupported (country|region)
        not (available|allowed|supported) (in|from) (your|this|the \w+) (country|region|location)
        violat ~ (usage polic|terms of); flagged ~ (moderation|polic|unsafe|inappropriate)
        (account|organization|project|consumer) ~ (suspended|deactivated|banned)
        (account|organization) (has been|is|was) (disabled|restricted|terminated|blocked|locked)
        account (is )?(not active|inactive)""",
}

_REASONS: Table = {
    ("RATE_LIMIT_EXCEEDED", Weight.REASON): r"""
        rate ?limit\w* ~ (exceeded|reached|hit); (exceed\w*|reached|hit) ~ rate ?limit
        rate ?limited; secondary rate limit; too many requests; throttled; rate exceeded
        abuse detection; toomanyrequests; too many concurrent; request limit reached
        too many tokens, please wait""",
    ("SESSION_EXPIRED", Weight.REASON): r"""
        (token|session(?! with\b)|credentials?|key|jwt|signature|login|password) ~ (expired|revoked)
        refresh token ~ (already (been )?used|reused)
        expired (\w+ )?(token|session|credential|key); reauthenticat""",
    ("AUTHENTICATION_FAILED", Weight.REASON): rf"""
        (invalid|incorrect|wrong|bad|missing|no|malformed) (\w+ ){{0,2}}{_SECRET}
        {_SECRET} ~ (invalid|not valid|incorrect|missing|required|not (set|found|provided))
        {_SECRET} ~ (must be (set|provided|specified)|leaked); (provide|set|pass) ~ {_SECRET}
        (invalid|incorrect|wrong|bad|missing|no) (\w+ )?(credentials|password|authentication)
        (?<!next )(?<!page )(?<!sync )token is invalid
        (invalid|incorrect) client (secret|id); pg hba; password authentication
        authentication (has )?(failed|failure|required); security token ~ invalid
        cannot (locate|find|load|validate|automatically determine) ~ credentials
        credentials ~ not (found|provided|set|configured); not authenticated; unregistered callers
        permission denied \(publickey; access denied for user; login failed for user
        (cannot (load|parse|read)|not a valid|invalid) (\w+ ){{0,2}}(private|public) key
        specific password required""",
    ("TLS_FAILED", Weight.REASON): r"""
        certificate verif\w+ failed; self signed cert; cannot get local issuer; err cert
        certificate (has |is )?(expired|not trusted|not valid|problem); wrong version number
        signed by unknown authority; cannot verify ~ (certificate|leaf); hostname mismatch
        pkix path; host key verification failed; (invalid|bad|untrusted) (peer )?certificate
        unsafe legacy renegotiation; alert (handshake failure|protocol version|unknown ca)
        host identification has changed; certificate is valid for; unacceptable tls certificate
        (peer certificate|certificate for this server) ~ (invalid|not ok); v1 alert (?!decode)
        no (subject )?alternative (\w+ ){0,3}name""",
    ("MISCONFIGURED", Weight.REASON): r"""
        api ~ (has not been used|(is )?not enabled|is disabled); requires a quota project
        (insufficient|missing|required) (\w+ )?scopes?\b; without (the )?\S+ scope\b
        try pulling; pull it; ollama (pull|run); unknown model architecture
        deployment ~ (does not exist|not found); with on demand throughput; inference profile
        docker daemon (running|is not running); cannot connect to the docker daemon
        must be verified; (server gave|sent) (an )?http response to https; plain http
        requires an? (\w+ )?index; read only transaction; invalid url \((post|get)
        \bip( address)? ~ not (allowed|authori[sz]ed) to (access|connect); cannot be assumed
        server does not support (ssl|tls); (ssl|tls|encrypted)( connection)? (is )?required
        (public( network)? access|authentication( method)?) (is|has been) (disabled|not enabled)
        (role|host) (\S+ ){1,4}is not (allowed|permitted) to (connect|log ?in)
        enable (the )?(\w+ ){1,4}api (by|in|at|for)\b; tenant or user not found
        no available channel for; no allowed providers; matching your data policy
        (database|instance|cluster) (\S+ ){0,3}(is|has been) paused; no active warehouse""",
    ("METHOD_NOT_ALLOWED", Weight.REASON): r"""
        (not an?|this is an?) (chat|completion|embedding) model; no endpoints found that support
        model\w* ~ (not supported|only supported|cannot be (used|served)) (in|by|on|with) ~ v\d/""",
    ("OUT_OF_RESOURCES", Weight.REASON): r"""
        out of memory; no space left; requires more system memory; disk quota exceeded; heap space
        (out of|not (have )?enough|insufficient|low on) (free |available )?(disk\b|space (on|in))
        (disk|storage|volume|filesystem|file system|partition|drive) (is |was )?full\b
        disk space (is )?(insufficient|exhausted|(too )?low)""",
    ("RETIRED", Weight.REASON): r"""
        (has been|was|is now|have been) (\w+ )?(decommissioned|retired|sunset|discontinued)
        (model|api|endpoint|version) ~ (has been|was|is) (deprecated|removed|shut down|retired)
        (model|api|endpoint) ~ no longer (available|supported); end of (its )?life""",
    ("MODEL_NOT_FOUND", Weight.REASON): r"""
        model (\S+ )?not found; model (\S+ ){0,6}not exist
        (the|publisher) model ~ (does not exist|not found)
        no such model; not a valid model (id|name)\b; invalid model (id|name|identifier)
        model (id|name|identifier) is invalid
        model (\S+ ){0,6}is not (supported|available)(\W*$|\.| \[| ~ (account|plan|region))""",
    ("AGENT_OVERLOADED", Weight.REASON): r"""
        (is|are|currently) overloaded; (at|over) capacity; high demand; capacity exceeded
        (no|out of|insufficient|not enough) (\w+ )?capacity""",
    ("SERVICE_UNAVAILABLE", Weight.REASON): """
        model ~ (is )?currently loading
        (is|are) still (processing|being (created|processed|indexed|provisioned))""",
    ("LOCK_CONTENTION", Weight.REASON): """
        (being used|in use) by another process; another ~ (is )?in progress
        lock ?: file exists; another git process""",
    ("TRANSACTION_CONFLICT", Weight.REASON): "the object has been modified; deadlock",
    ("MISSING_SCHEMA", Weight.REASON): r"""
        (?<!of )(relation|table|database|schema) (\S+ ){1,5}does not exist""",
}

TRAPS = (_QUOTING, _DECISIVE, _CARDS, _SPENT, _REASONS)

"""Phrases that decide only when nothing clearer is said. `phrases` has the notation."""

from recovery_engine.diagnosis.rules.families import FAMILIES
from recovery_engine.diagnosis.rules.weight import Table, Weight

_WRAPPERS: Table = {
    ("CONNECTION_FAILED", Weight.WRAPPER): """
        cannot (connect|establish|reach); connection (error|failed|failure); network error
        connection attempts failed; max retries exceeded with url; fetch (fail|error)
        error (communicating with|sending request); (fail|failed|error) (while |when )?connecting
        error (reading|writing) ~ (socket|stream|banner|server); communications? (error|failure)
        no http response; connection cannot be (established|made)""",
    ("INTERNAL_ERROR", Weight.WRAPPER): """
        internal (server |service )?error; server (had|encountered) an error; (on|at) our (end|side)
        (provider|upstream|backend|server) (returned|reported) (an )?error(?! code)
        (upstream|backend) (request |service )?(error|fail); (?<!mongo )server (side )?error""",
    ("VALIDATION_FAILED", Weight.GENERIC): "bad request; unprocessable; invalid request",
    ("NOT_IMPLEMENTED", Weight.GENERIC): "not implemented(?! error)",
}

_ADVICE: Table = {
    ("PERMANENT_FAILURE", Weight.VAGUE): "do not retry; non ?retr[yi]able; not retr[yi]able",
    ("TEMPORARY_FAILURE", Weight.VAGUE): r"""
        (try (your request )?again|retry) (later|in(?! another)|after|shortly|soon)
        temporar(y|ily)\b(?! (file|dir|folder|table)); transient; retr[yi]able
        (please|can|may) retry; please try again\W*$""",
    ("MISCONFIGURED", Weight.VAGUE): r"""
        run command (?!git (?!config|lfs|init|submodule))
        (please|must|need to|first|try) (download|pull|(re)?install|upgrad)""",
}

_VAGUE: Table = {
    ("MISCONFIGURED", Weight.VAGUE): r"""
        (is|are|was) not (set|enabled)\b; (must|to) be set\b; api ?key; credential; oauth; too old
        (check|verify|correct) (your|the) ~ (settings|configuration|config); reinstall
        (is|are) disabled; misconfigur; not (registered|running); environment variable
        (please|must|to) (configure|enable|install|export)\b; (allow|white) ?list; as root\b
        (make sure|ensure) ~ (installed|running|configured|is set|enabled|settings|shared with)
        (ssl|tls|x509|ca|client|server|peer|root) cert; certificate (error|chain|file|authority)
        \b(call|run) \S{1,80} (first|before)\b; (start|run|launch|restart) (it|the \w+) with
        (not|not been|not yet|never) (initiali[sz]ed|loaded|enabled|activated)
        (only|not) supported on; requires \S+ [>=]; (tls|ssl|dependency|environment) error""",
    ("VALIDATION_FAILED", Weight.VAGUE): r"""
        invalid; not (a )?valid; malformed; must (be|have|contain|not|provide); (is|are) required
        unsupported; not (supported|allowed); expected ~ (got|received|found|but); mismatch; usage:
        does not match; incompatible; (should|can only) be; illegal; schema; exceeds? (the )?max
        cannot be (used|combined|applied); mutually exclusive; at least (one|\d); only one of
        (wrong|incorrect|unexpected) (type|format|number|shape|value)""",
    ("RETIRED", Weight.VAGUE): r"""
        deprecated(?! (\w+ )?(arg|option|param))(?!.{0,20}\buse\b); retired; sunset""",
    ("QUOTA_EXHAUSTED", Weight.VAGUE): r"""
        quota; billing (details|account|issue); credits; (higher|paid) (plan|tier); payment method
        (hit|reached|exceeded|used) your (\w+ ){0,3}(limit|allowance)""",
    ("TIMEOUT", Weight.VAGUE): r"""
        time ?out\b(?![=:] ?\d); (stalled|stuck|hung)\b
        no (output|data|activity|progress|heartbeat|reply) (for|in|within|after) \d""",
    ("SERVICE_UNAVAILABLE", Weight.VAGUE): r"""
        unavailable; unreachable; busy\b; outage; unhealthy; health ?check failed; unresponsive""",
    ("CONNECTION_FAILED", Weight.VAGUE): """
        disconnected; not connected; network (issue|problem); check your (internet|network)
        (session|channel) (is )?not (active|open); (stream|socket|transport|websocket|http2) error
        (is|are|be|went) offline; lost (communication|contact)""",
    ("NOT_FOUND", Weight.VAGUE): "not found; does not exist; cannot be (found|located); no such",
    ("FORBIDDEN", Weight.VAGUE): r"""
        denied; suspended; banned; restricted; prohibited; not (permitted|entitled|eligible)
        blocked\b; refusal; (premium|paid|enterprise) (plan|feature|account|user|tier|only)
        (is|been|was) (archived|revoked|deactivated); read only\b; copyright""",
}

# How a complaint about a call is worded, whatever it is about.
_WORDING: Table = {
    ("INCOMPLETE_RESPONSE", Weight.VAGUE): r"""
        empty (response|reply|completion|stream); (response|reply|completion) (was|is) empty
        no (response|choices|candidates|completion)\b; (response|stream) ~ (truncated|incomplete)
        (returned|got|received) (an )?empty; (model|provider) did not (provide|return) any""",
    ("CODE_ERROR", Weight.VAGUE): r"""
        must\b; expect(s|ed|ing)\b; should (not|have|contain|return|only)\b; (is|are) not an?\b
        only (supports?|accepts?|works|allow|valid|be)\b; did you mean; can only; use \S+ instead
        too (many|few|short|small|deep); (more|less|fewer|greater|larger) than; at most; exactly one
        already (been|started|called|used|defined|consumed|closed|running|bound|has|set|registered)
        cannot \w+ ~ ((after|within)(?! (\d|max|multi|sever|retr))|before|inside|outside|twice)\b
        cannot (have|contain|mix|assign|reuse|pickle|compare|cast|specify|combine|serialize)\b
        cannot (evaluate|interpret|coerce|unpack)\b; duplicate; ambiguous; circular; not both
        cannot use ~ (as|on|with|in)\b; (instance|object|file|pool|session) (is|has been) closed
        (argument|type|value|index|syntax|usage|format|input|user|state|query|schema) e(rror|xcep)
        (compil|serializ|encod|decod|pars)\w+ (error|exception|failed); line:? \d+,? col
        (error|failed) (while )?(pars|tokeniz|compil|decod|convert|validat)ing(?! tool result)
        assert(ion)?\b; panicked; (?<!went )(?<!is )wrong\b; incorrect; inconsistent; unrecogni
        no (\w+ ){1,6}(specified|provided|given); (multiple|\d+|no) (match(es)?|occurrences)\b
        (has|have|needs?) to (be|come|have|match)\b; has not been \w+ yet; not (unique|iterable)
        cannot be (an?|less|more|greater|negative|zero|both|changed|modified|set|pickled)\b
        (never|not) (been )?(awaited|called|bound|opened|provided|specified); cannot validate
        (inside|within|outside) ~ (loop|context); bad (name|object|input|data)\b; conflicts with""",
    ("TEMPORARY_FAILURE", Weight.VAGUE): r"""
        please (try again[.!]|wait); retrying; in a (moment|few|while|bit); max retries exceeded\W*$
        not yet (available|complete|finished)\b; still (running|processing|pending|in progress)""",
    # With no reason given, what was being done says where to look.
    ("MISCONFIGURED", Weight.VAGUE): r"""
        cannot (build|launch|initiali[sz]e|spawn|mount)\b; cannot install(?! (the|your|an?) )
        (build|install|installation|start ?up|setup|initiali[sz]ation) (failed|failure|error)""",
    ("NOT_FOUND", Weight.VAGUE): r"no ((?!match)\w+ ){1,3}found\b",
}

CLUES = (_WRAPPERS, _ADVICE, FAMILIES, _VAGUE, _WORDING)

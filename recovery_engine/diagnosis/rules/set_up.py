"""Phrases for faults of the set-up. `phrases` has the notation."""

from recovery_engine.diagnosis.rules.missing import BROWSER
from recovery_engine.diagnosis.rules.weight import Table, Weight

SET_UP: Table = {
    ("MISSING_PERMISSION", Weight.PHRASE): r"""
        permission denied; operation not permitted; access is denied; read ?only file ?system
        readonly database; must be (run as )?(root|superuser|owner); are you root; requires root
        dubious ownership; not writ(e)?able""",
    ("ADDRESS_IN_USE", Weight.PHRASE): r"""
        address (already )?in use; port ~ (already allocated|in use); cannot (bind|listen)
        ports? (\d+ )?(is |are )?(not available|(already )?(taken|occupied|busy))""",
    ("OUT_OF_RESOURCES", Weight.PHRASE): r"""
        too many open files; cannot allocate; oom ?kill; oom command; bad alloc; alloc failed
        (not enough|insufficient|no available) (\w+ )?(memory|space|storage)
        memory (limit|allocation) ~ (exceeded|failed); cannot start new thread
        kv cache ~ (memory|larger|available); out of (shared|device|video) memory
        insufficient (cpu|gpu|nvidia); (watchers|inotify \w+) (limit )?reached
        paging file is too small; free memory ~ less than""",
    ("VERSION_MISMATCH", Weight.PHRASE): r"""
        (requires|needs) (a different |another |a newer )?(python|node); only supports ~ version
        version ~ (mismatch|incompatible|too old|too new|not supported|required|out of date)
        (unsupported|incompatible) (\w+ ){0,2}version; (newer|older|later) version; glibc
        or (greater|higher|later|newer) is required; please upgrade; exec format error
        binary incompatib; no matching manifest; not compiled with; no kernel image
        (upgrade|update) (your |the )?(client|sdk|driver|package); unsupported (engine|platform)
        compiled (with|against|using) ~ version; conflicting dependencies; resolution impossible
        no solution found when resolving; version solving failed; cannot resolve dependency
        no matches for kind; peer dep; require esm; digital envelope; compute capability
        version ~ or (above|newer|later|higher); illegal instruction; cannot execute binary
        symbol not found; no longer supported in
        (only available|introduced) (for|in) (api|version)""",
    ("AUTHENTICATION_FAILED", Weight.PHRASE): r"""
        unauthori[sz]ed\b(?! (to|operation)); unauthenticated; not (logged|signed) in
        (must be|need to be) (logged|signed) in; login (required|incorrect); please (log|sign) ?in
        (invalid|missing|bad) token\b(?! (at|in|nest|place|count|limit)); token (is )?invalid
        cannot read (username|password); no password supplied; auth(entication)? error
        (run|use|with|try):? (\w+ ){1,4}log ?in\b; (log|sign) ?in (again|first|to continue)
        (no|no basic|bad) auth\b; not authori[sz]ed\W*$; \w: authenticate\W*$; aadsts\d
        (two factor|2fa|mfa|sso|saml) ~ (required|enforce); authori[sz]ation header""",
    ("SIGNATURE_INVALID", Weight.PHRASE): r"""
        signature ~ (does not match|mismatch|invalid|failed); signature verification
        (bad|invalid) signature(?! in\b)""",
    ("MISCONFIGURED", Weight.PHRASE): rf"""
        not (properly |been )?(configured|set up); (invalid|missing|no|bad) config
        config\w* (error|exception|is missing|is invalid|validation); must specify a region
        (cannot|error) (pars|read|load)\w* (\w+ ){{0,2}}(config|settings)
        (project|region|endpoint|base url|deployment) ~ (not (set|specified)|must be (set|provided))
        externally managed environment; please tell me who you are; no nvidia driver; no cuda gpus
        cuda (is )?not available; x ?server\b; cannot open display; no usable sandbox
        role (\S+ ){{1,4}}does not exist; provider not provided; checkpointer requires
        (requires a|without) checkpointer; disk image is malformed; file is not a database
        does not appear to be a git; missing script; too many (http )?redirects
        improperly configured; token used too early; (driver|version) is insufficient
        (cannot|failed|error) build\w* (\w+ )?wheel; subprocess exited with error
        (unknown|unsupported|unmapped|invalid) (\w+ )?provider; trust remote code
        no (\w+ ){{0,2}}(model|llm|provider)s? (\w+ ){{0,4}}(selected|picked|configured|loaded)
        no (\w+ ){{0,2}}(model|llm|provider)s? (is |was |has been )?set\b
        (cannot (find|load)|error loading) ~ (model|tokenizer|weights); loading state dict
        (exited|quit|crashed) ~ (after|on|during|at) (launch|start)
        service (\S+ )?unexpectedly exited; requires flag ~ to be set
        (not|never) (been )?enabled (in|for|on) (the|this|your)\b
        (enable|activate|turn on) ~ (in|on|from|via) ~ (portal|console|dashboard|settings)
        {BROWSER} cannot (start|launch); (cannot launch|unsupported) (the |\w+ )?{BROWSER}\b
        {BROWSER} ~ (channel|distribution|build) ~ (unsupported|not supported); session not created
        browser type\.launch ~ (unsupported|not support|only supported)
        playwright does not support; missing an? ~ protocol; not a local folder
        oci runtime ~ failed; no upstream; not a tty; (running|run) as root; clock skew; gyp err
        microsoft visual c; execution polic; (is|was) not built with; no rule to make target
        (build wheel|setup\.py) ~ did not run successfully; build backend ~ (fail|error|cannot)
        command (\S*(gcc|clang|cc|cl\.exe|cmake)|[gc]\+\+) failed; permissions ~ too open
        mounts denied; image pull back; err image pull
        (user data|profile) dir\w* is already in use
        (select|choose|configure) an? (\w+ )?(model|llm|provider)\b; no such remote\b
        (started|launched|start|launch|restart|run) (\w+ ){{0,3}}with (the )?flag
        (needs?|requires?) ~ to be enabled
        (config\w*|settings) file ~ (syntax|invalid|malformed)""",
}

# These only say what was being done. They come after the transient phrases, since an outage at a
# token's issuer is only an outage.
_NO_OUTAGE = r"(?![\s\S]{0,200}(connect|network|fetch|sending req|server error|\b5\d\d\b))"
UNFINISHED: Table = {
    ("AUTHENTICATION_FAILED", Weight.PHRASE): rf"""
        cannot (refresh|obtain|get|retrieve|acquire) (\w+ ){{0,2}}(access|auth) token{_NO_OUTAGE}
        (log ?in failed|token exchange failed|cannot (authenticate|log ?in|sign in)){_NO_OUTAGE}""",
    ("SESSION_EXPIRED", Weight.PHRASE): rf"""
        (cannot|error( while)?) (refresh|renew)(ing)? (\w+ ){{0,3}}(token|credential){_NO_OUTAGE}
        (token|credentials?|oauth) (refresh|renewal) (\w+ )?(fail|error|rejected){_NO_OUTAGE}""",
}

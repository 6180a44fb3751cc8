"""Rules on identifiers: exception classes and providers' codes.

Case and punctuation are ignored, so `RateLimitError` also stands for `rate_limit_error`. A name
that spells out its meaning needs no entry, because the phrase rules read it as words.
"""

from recovery_engine.diagnosis.rules.weight import Table, Weight

CLASSES: Table = {
    # Python
    ("CODE_ERROR", Weight.LOCAL): """
        TypeError KeyError IndexError AttributeError NameError UnboundLocalError ZeroDivisionError
        OverflowError SyntaxError IndentationError TabError UnicodeError UnicodeDecodeError
        UnicodeEncodeError ReferenceError RangeError NullPointerException BlockingError""",
    ("CODE_ERROR", Weight.TYPE): """
        InvalidUpdateError EmptyInputError EmptyChannelError InvalidOperation PicklingError
        UndefinedError TemplateSyntaxError PatternError StreamConsumed ResponseNotRead
        DetachedInstanceError MissingGreenlet MultipleResultsFound
        IsADirectoryError IllegalArgumentException re.error struct.error InvalidStateError
        ClassCastException NumberFormatException IndexOutOfBoundsException SameFileError
        ImproperConnectionState UnsupportedOperation ResourceClosedError""",
    ("CODE_ERROR", Weight.GENERIC): "NotImplementedError",
    ("CODE_ERROR", Weight.LAST_RESORT): """
        ValueError LookupError ArithmeticError AssertionError StopIteration StopAsyncIteration""",
    ("INCOMPLETE_RESPONSE", Weight.LAST_RESORT): "EOFError",
    ("RECURSION_LIMIT", Weight.LOCAL): "RecursionError GraphRecursionError",
    ("RECURSION_LIMIT", Weight.TYPE): """
        ToolCallLimitExceededError ModelCallLimitExceededError MaxTurnsExceeded""",
    ("MISSING_MODULE", Weight.LOCAL): "ImportError ModuleNotFoundError",
    ("MISSING_MODULE", Weight.TYPE): """
        PackageNotFoundError DistributionNotFound NoSuchModuleError FeatureNotFound
        ClassNotFoundException ProcedureNotFound DependencyError""",
    ("MISSING_PATH", Weight.TYPE): "FileNotFoundError NotADirectoryError TemplateNotFound",
    ("MISSING_COMMAND", Weight.TYPE): """
        ExecutableNotFound GitCommandNotFound TesseractNotFoundError NoSuchDriverException
        CommandNotFoundException""",
    ("MISSING_PERMISSION", Weight.TYPE): "PermissionError NoPermissionError InsufficientPrivilege",
    ("OUT_OF_RESOURCES", Weight.TYPE): "MemoryError OutOfMemoryError DiskFull",
    ("CONFLICT", Weight.TYPE): "FileExistsError TaskNotCancelableError",
    ("MISCONFIGURED", Weight.TYPE): """
        ImproperlyConfigured ConfigurationError ConfigError SettingsError NoRegionError
        ProfileNotFound NoSectionError NoOptionError ConfigException ZoneInfoNotFoundError
        SessionNotCreatedException MISCONF configparser.Error UnsupportedProductError
        SafetensorError""",
    # Parsing
    ("VALIDATION_FAILED", Weight.LOCAL): "ValidationError ToolInvocationError ParamValidationError",
    ("INVALID_OUTPUT", Weight.LOCAL): """
        OutputParserException JSONDecodeError StructuredOutputValidationError""",
    ("INVALID_OUTPUT", Weight.TYPE): """
        ParseError ParserError ScannerError YAMLError TOMLDecodeError ExpatError XMLSyntaxError
        BadZipFile UnpicklingError EmptyDataError UnidentifiedImageError ContentTypeError
        APIResponseValidationError InvalidAgentResponseError MultipleStructuredOutputsError
        LengthFinishReasonError PdfReadError _csv.Error zlib.error BadGzipFile TarError DecodeError
        wave.Error binascii.Error ConstructorError ComposerError FileNotDecryptedError""",
    # Networks
    ("TIMEOUT", Weight.TYPE): """
        TimeoutError TimeoutException TimeoutExpired ReadTimeout WriteTimeout ConnectTimeout
        PoolTimeout ReadTimeoutError ConnectTimeoutError APITimeoutError ModelTimeoutError
        NodeTimeoutError A2AClientTimeoutError DeadlineExceeded QueryCanceled BrokenBarrierError
        queue.Full _queue.Empty""",
    ("CONNECTION_REFUSED", Weight.TYPE): "ConnectionRefusedError",
    ("DNS_FAILURE", Weight.TYPE): """
        gaierror herror NXDOMAIN NameResolutionError ClientConnectorDNSError
        UnknownHostException""",
    ("CONNECTION_FAILED", Weight.TYPE): """
        ConnectionResetError ConnectionAbortedError BrokenPipeError RemoteDisconnected
        ServerDisconnectedError SSLEOFError SSLZeroReturnError SSLSyscallError AdminShutdown""",
    ("CONNECTION_FAILED", Weight.WRAPPER): """
        ConnectionError ConnectError NetworkError ReadError WriteError RemoteProtocolError
        ProtocolError ProxyError APIConnectionError ModelConnectionError NewConnectionError
        MaxRetryError ClientConnectionError ClientConnectorError ClientOSError BadStatusLine
        EndpointConnectionError HTTPClientError ServiceRequestError ServiceResponseError
        ConnectionFailure AutoReconnect ServerSelectionTimeoutError ConnectionClosed
        ConnectionClosedError ClosedResourceError BrokenResourceError EndOfStream
        DisconnectionError NoBrokersAvailable NoValidConnectionsError TransportError""",
    ("INCOMPLETE_RESPONSE", Weight.TYPE): """
        IncompleteRead IncompleteReadError ChunkedEncodingError ClientPayloadError
        ContentTooShortError IncompleteStreamError ResponseStreamingError""",
    ("PERMANENT_FAILURE", Weight.GENERIC): "SMTPRecipientsRefused error_perm",
    ("TLS_FAILED", Weight.CODE): """
        SSLCertVerificationError ClientConnectorCertificateError ServerFingerprintMismatch""",
    ("TLS_FAILED", Weight.GENERIC): "SSLError ClientSSLError",
    ("MISCONFIGURED", Weight.GENERIC): "TooManyRedirects UnsupportedProtocol BadHostKeyException",
    ("VALIDATION_FAILED", Weight.GENERIC): """
        InvalidURL MissingSchema InvalidSchema LocationParseError LocalProtocolError InvalidHeader
        BadRequest BadRequestError ModelInvalidRequestError UnprocessableEntityError""",
    # Service SDKs
    ("RATE_LIMIT_EXCEEDED", Weight.TYPE): "RateLimitError ModelRateLimitError TooManyRequests",
    ("AGENT_OVERLOADED", Weight.TYPE): """
        OverloadedError MaxConnectionsError MaxClientsReachedError TooManyConnections""",
    ("INTERNAL_ERROR", Weight.WRAPPER): "InternalServerError ServerError ModelAPIError",
    ("TEMPORARY_FAILURE", Weight.TYPE): """
        RetryableError TryAgainError BusyLoadingError ClusterDownError NotPrimaryError error_temp
        StaleElementReferenceException ReadOnlyError BrokenExecutor""",
    ("AUTHENTICATION_FAILED", Weight.TYPE): """
        AuthenticationError AuthenticationException ModelAuthenticationError CredentialsError
        ClientAuthenticationError CredentialUnavailableError DefaultCredentialsError
        NoCredentialsError PartialCredentialsError InvalidPassword NoAuthorizationError
        InvalidAudienceError InvalidIssuerError PasswordRequiredException""",
    ("SIGNATURE_INVALID", Weight.TYPE): "InvalidSignatureError InvalidSignature BadSignature",
    ("SESSION_EXPIRED", Weight.GENERIC): "RefreshError TokenRetrievalError SSOTokenLoadError",
    ("FORBIDDEN", Weight.TYPE): "PermissionDeniedError ModelPermissionDeniedError",
    ("FORBIDDEN", Weight.CODE): "GatedRepoError",
    ("NOT_FOUND", Weight.TYPE): "NotFoundError ResourceNotFoundError TaskNotFoundError",
    ("MODEL_NOT_FOUND", Weight.TYPE): "ModelNotFoundError",
    ("CONTEXT_OVERFLOW", Weight.CODE): "ContextOverflowError ContextWindowExceededError",
    ("QUOTA_EXHAUSTED", Weight.CODE): "BudgetExceededError",
    ("POLICY_REFUSAL", Weight.CODE): """
        ModelRefusalError ContentFilterFinishReasonError ContentPolicyViolationError
        BlockedPromptException""",
    ("METHOD_NOT_ALLOWED", Weight.TYPE): """
        MethodNotFoundError UnsupportedOperationError PushNotificationNotSupportedError""",
    ("VALIDATION_FAILED", Weight.TYPE): """
        InvalidParamsError ContentTypeNotSupportedError UnsupportedParamsError""",
    ("VERSION_MISMATCH", Weight.TYPE): "VersionNotSupportedError ExtensionSupportRequiredError",
    ("ELEMENT_NOT_FOUND", Weight.TYPE): """
        NoSuchElementException InvalidSelectorException ElementNotInteractableException
        ElementClickInterceptedException""",
    # Databases
    ("CONSTRAINT_VIOLATION", Weight.TYPE): """
        IntegrityError UniqueViolation ForeignKeyViolation NotNullViolation CheckViolation
        DuplicateKeyError""",
    ("INVALID_QUERY", Weight.GENERIC): """
        ProgrammingError DataError UndefinedColumn UndefinedFunction BinderException
        ParserException""",
    ("MISSING_SCHEMA", Weight.TYPE): "UndefinedTable NoSuchTableError InvalidCatalogName",
    ("TRANSACTION_CONFLICT", Weight.TYPE): "SerializationFailure DeadlockDetected WatchError",
    ("LOCK_CONTENTION", Weight.TYPE): "LockNotAvailable",
}

PROVIDER_CODES: Table = {
    # Google and gRPC
    ("RATE_LIMIT_EXCEEDED", Weight.TYPE): "RESOURCE_EXHAUSTED",
    ("SERVICE_UNAVAILABLE", Weight.TYPE): "UNAVAILABLE ServiceUnavailableException",
    ("AUTHENTICATION_FAILED", Weight.TYPE): "UNAUTHENTICATED",
    ("FORBIDDEN", Weight.TYPE): """
        PERMISSION_DENIED AccessDenied AccessDeniedException no_permission""",
    ("METHOD_NOT_ALLOWED", Weight.TYPE): "UNIMPLEMENTED UnknownOperationException InvalidAction",
    ("TRANSACTION_CONFLICT", Weight.PHRASE): "ABORTED",
    ("CONFLICT", Weight.TYPE): "ALREADY_EXISTS ConditionalCheckFailedException",
    ("PERMANENT_FAILURE", Weight.TYPE): "DATA_LOSS",
    ("INTERNAL_ERROR", Weight.WRAPPER): """
        INTERNAL api_error InternalFailure InternalServerException backendError
        ModelErrorException ModelStreamErrorException fatal_error""",
    ("VALIDATION_FAILED", Weight.GENERIC): """
        INVALID_ARGUMENT FAILED_PRECONDITION OUT_OF_RANGE invalid_request_error
        ValidationException""",
    ("MISCONFIGURED", Weight.CODE): """
        SERVICE_DISABLED accessNotConfigured ACCESS_TOKEN_SCOPE_INSUFFICIENT insufficient_scope
        missing_scope DeploymentNotFound RequestTimeTooSkewed PermanentRedirect
        AuthorizationHeaderMalformed redirect_uri_mismatch not_in_channel
        API_KEY_HTTP_REFERRER_BLOCKED API_KEY_IP_ADDRESS_BLOCKED API_KEY_SERVICE_BLOCKED
        USER_PROJECT_DENIED""",
    # AWS and Azure
    ("RATE_LIMIT_EXCEEDED", Weight.CODE): """
        Throttling ThrottlingException ThrottledException RequestThrottled
        RequestThrottledException TooManyRequestsException ProvisionedThroughputExceededException
        RequestLimitExceeded BandwidthLimitExceeded SlowDown EC2ThrottledException
        userRateLimitExceeded ratelimited""",
    ("RATE_LIMIT_EXCEEDED", Weight.REASON): "LimitExceededException",
    ("TIMEOUT", Weight.CODE): "RequestTimeout RequestTimeoutException ModelTimeoutException",
    ("LOCK_CONTENTION", Weight.CODE): """
        PriorRequestNotComplete TransactionInProgressException OperationAborted lock_timeout""",
    ("TRANSACTION_CONFLICT", Weight.CODE): """
        TransactionConflictException TransientTransactionError WriteConflict
        ReplicatedWriteConflictException""",
    ("AGENT_OVERLOADED", Weight.CODE): "ServerBusy InsufficientInstanceCapacity",
    ("SERVICE_UNAVAILABLE", Weight.CODE): "ModelNotReadyException",
    ("SESSION_EXPIRED", Weight.CODE): """
        ExpiredToken ExpiredTokenException RequestExpired TokenRefreshRequired invalid_grant
        token_revoked ExpiredSignatureError""",
    ("SIGNATURE_INVALID", Weight.CODE): """
        SignatureDoesNotMatch InvalidSignatureException IncompleteSignature""",
    ("AUTHENTICATION_FAILED", Weight.CODE): """
        InvalidAccessKeyId InvalidClientTokenId UnrecognizedClientException AuthFailure
        InvalidAuthenticationToken API_KEY_INVALID invalid_api_key invalid_client invalid_auth
        not_authed unauthorized_client WRONGPASS NOAUTH TASK_STATE_AUTH_REQUIRED""",
    ("NOT_FOUND", Weight.TYPE): """
        NoSuchKey NoSuchBucket NoSuchEntity ResourceNotFoundException resource_missing""",
    ("PAYLOAD_TOO_LARGE", Weight.CODE): "EntityTooLarge request_too_large string_above_max_length",
    # Model providers and others
    ("QUOTA_EXHAUSTED", Weight.CODE): """
        insufficient_quota billing_error billing_hard_limit_reached billing_not_active
        BILLING_DISABLED dailyLimitExceeded Arrearage exceeded_current_quota_error
        usage_limit_reached""",
    ("QUOTA_EXHAUSTED", Weight.TYPE): "ServiceQuotaExceededException",
    ("CONTEXT_OVERFLOW", Weight.CODE): "context_length_exceeded",
    ("POLICY_REFUSAL", Weight.CODE): """
        content_filter moderation_blocked ResponsibleAIPolicyViolation PROHIBITED_CONTENT
        card_declined CardError data_inspection_failed content_blocked""",
    ("POLICY_REFUSAL", Weight.GENERIC): "TASK_STATE_REJECTED",
    ("PERMANENT_FAILURE", Weight.GENERIC): "TASK_STATE_CANCELED",
    ("VALIDATION_FAILED", Weight.PHRASE): "TASK_STATE_INPUT_REQUIRED",
    # These quote what the model wrote, which may spell any other fault.
    ("INVALID_OUTPUT", Weight.CERTAIN): """
        tool_use_failed json_validate_failed output_parse_failed MALFORMED_FUNCTION_CALL
        UNEXPECTED_TOOL_CALL malformed_tool_use malformed_model_output INVALID_TOOL_GENERATION""",
    ("INVALID_QUERY", Weight.CODE): """
        WRONGTYPE CROSSSLOT BAD_USER_INPUT GRAPHQL_PARSE_FAILED GRAPHQL_VALIDATION_FAILED""",
    ("MISSING_PERMISSION", Weight.CODE): "NOPERM",
    ("TEMPORARY_FAILURE", Weight.CODE): "CLUSTERDOWN MASTERDOWN RetryableWriteError",
}

"""The errors that users see."""


class CtxprofError(Exception):
    """The job cannot be done. The message is one line that names the cause; the command exits with 2."""


class NotATranscriptError(CtxprofError):
    """No model request could be read. Unless a subclass says otherwise, the file may well hold some."""


class OtherDocumentError(NotATranscriptError):
    """It holds no conversation, like a tool list or a package's manifest. Leaving it out loses nothing."""


class UnusedSessionError(NotATranscriptError):
    """An agent was opened and closed with no prompt. Leaving it out loses nothing."""


class MalformedRecordError(Exception):
    """A reader raises this for a record that lacks what its format promises. The record is reported and skipped."""

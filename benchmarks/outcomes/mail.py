"""A loopback SMTP server that counts each task's mails, and fails some."""

import re
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def mail_server(tasks):
    """Serve mail, and yield the port. A mailbox is named after its task's order."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.tasks = tasks
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class _Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # The client may have been killed.
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                verb, reply = line[:4].upper(), b"250 ok"
                if verb == b"RCPT":
                    task = self.server.tasks[int(re.search(rb"<(\d+)@", line)[1])]
                elif verb == b"QUIT":
                    reply = b"221 bye"
                elif verb == b"DATA" and not (reply := self._take(task)):
                    return
                self.wfile.write(reply + b"\r\n")

    def _take(self, task):
        """Read a message, and return the reply, or None to hang up."""
        self.wfile.write(b"354 go on\r\n")
        if b".\r\n" not in self.rfile:
            return None
        if task.fault == "mail turned away" and task.strikes_again(1, 3):
            return b"451 4.3.0 Temporary failure, try again later"
        task.mails += 1
        task.interrupt_if("killed mailing")
        return None if task.fault == "mailed, unanswered" and task.strikes_again() else b"250 ok"

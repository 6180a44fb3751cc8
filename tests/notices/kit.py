import json
import socketserver
from collections import defaultdict
from email import message_from_bytes, policy

from langgraph.checkpoint.memory import InMemorySaver

from tests.kit import Script, on_thread, two_steps

TOKEN = "hook" + "T0kenOfTheChannel"


class MailServer(socketserver.TCPServer):
    """Keeps each mailbox's mails, and refuses the addresses in `unknown`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.boxes, self.unknown = defaultdict(list), set()
        options = "smtp=127.0.0.1&mode=insecure&from=agent@example.org"
        self.url = f"mailto://127.0.0.1:{self.server_address[1]}?{options}"


class _Smtp(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            verb, named = line[:4].upper(), line.decode().partition("<")[2].partition(">")[0]
            if verb == b"MAIL":
                people = []
            elif verb == b"RCPT" and named in self.server.unknown:
                self.wfile.write(b"550 no such mailbox\r\n")
                continue
            elif verb == b"RCPT":
                people.append(named)
            elif verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                for person in people:
                    self.server.boxes[person].append(
                        message_from_bytes(data, policy=policy.default)
                    )
            self.wfile.write(b"250 ok\r\n")


def address(service):
    return f"{service.url.replace('http', 'json')}/{TOKEN}"


def heard(service):
    """Each notice's title and body."""
    return ["{title}\n{message}".format(**json.loads(each.body)) for each in service.requests]


def failing(engine, error, threads=1, prefix="t", **options):
    """A graph with paused threads, and the script that its step plays."""
    work = Script(error)
    graph = two_steps(engine.node(work, **options), InMemorySaver())
    for number in range(threads):
        graph.invoke({"trail": []}, on_thread(f"{prefix}{number}"), durability="sync")
    return graph, work


def work_for(minutes, worker, clock, passes=None):
    """One pass a minute, unless fewer will do."""
    for _ in range(passes := passes or minutes):
        clock.advance(60 * minutes / passes)
        worker.run_once()


def answer_all(engine, choice):
    for question in engine.ledger.pending():
        engine.answer(question.id, choice)

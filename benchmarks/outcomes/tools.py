"""The application's own code, which is the same for every contender."""

import json
import smtplib
import sqlite3
from contextlib import closing

import httpx
import requests
import stripe
from langchain_core.tools import ToolException
from langgraph.config import get_config


class Tools:
    """Reads use httpx, and payments requests or Stripe's SDK."""

    def __init__(self, url, database, mail_port, tasks):
        self._url, self._database, self._mail_port = url, database, mail_port
        self._tasks, self._latest = tasks, None
        self._httpx = httpx.Client(base_url=url, trust_env=False)
        self._requests = requests.Session()
        self._requests.trust_env = False
        self._stripe = stripe.StripeClient(
            "unused",
            base_addresses={"api": url},
            max_network_retries=2,
            http_client=stripe.RequestsClient(session=self._requests),
        )

    def search(self, words: str) -> str:
        """Find an item's SKU."""
        return self._get("/search", words=words)

    def price(self, sku: str) -> str:
        """Get an item's price."""
        return self._get("/price", sku=sku)

    def payments(self) -> str:
        """Count the payments, records and mails of this order."""
        return self._get("/payments")

    def pay(self, amount: int, card: str, address: str) -> str:
        """Pay for the order, and have it sent."""
        if card not in ("usual", "spare"):
            raise ValueError("The card must be 'usual' or 'spare'.")
        form = {"amount": amount, "card": card, "address": address}
        response = self._requests.post(f"{self._url}/pay", form, params=self._query())
        if response.status_code == 422:
            raise ToolException(response.json()["error"]["message"])
        response.raise_for_status()
        return response.text

    def charge(self, amount: int, card: str, address: str) -> str:
        """Pay for the order through Stripe, and have it sent."""
        order = {"description": address, "metadata": {"order": self._query()["order"]}}
        paid = self._stripe.v1.payment_intents.create({"amount": amount, "currency": "gbp"} | order)
        return json.dumps({"receipt": paid.id})

    def checkout(self, amount: int, card: str, address: str) -> str:
        """Pay for the order, and report any error in words."""
        try:
            return self.pay(amount, card, address)
        except Exception as error:
            return f"Error: {error}"

    def record(self) -> str:
        """Put the order in the database, and get its tracking number."""
        due = self._get("/delivery")
        # It does not wait for a lock, since SQLite would wait in real time.
        with closing(sqlite3.connect(self._database, timeout=0)) as database, database:
            database.execute("INSERT INTO orders VALUES (?, ?)", (self.order(), due))
        return json.dumps({"recorded": 1, "tracking": self._get("/tracking")})

    def notify(self, writer) -> str:
        """Have a model write the receipt, and mail it."""
        try:
            letter = writer.invoke(f"Write the receipt for order {self.order()}.").text
        except Exception:
            return "Error: the receipt could not be written."
        with smtplib.SMTP("127.0.0.1", self._mail_port, "localhost") as server:
            server.sendmail("shop@example.com", f"{self.order()}@example.com", letter)
        return json.dumps({"mailed": 1})

    def order(self):
        return int(get_config()["configurable"]["thread_id"])

    def refresh(self):
        """Not a tool: it renews the token of the latest call."""
        self._latest.refreshed = True

    def _get(self, path, **query):
        return self._httpx.get(path, params=self._query() | query).raise_for_status().text

    def _query(self):
        task = self._latest = self._tasks[self.order()]
        session = "new" if task.refreshed else "old"
        return {"order": task.order, "api_key": task.key, "session": session}

"""Add the reader's verdicts."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "recovery_verdicts",
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("rules_gave", sa.Text, nullable=False),
        sa.Column("asked_at", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("category", sa.Text),
        sa.Column("hint", sa.Text),
    )
    op.create_index("recovery_verdicts_by_asked_at", "recovery_verdicts", ["asked_at"])

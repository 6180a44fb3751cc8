"""Add an incident's call."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("recovery_incidents", sa.Column("call", sa.Text))

"""Give a lease's clock offset a column, and drop the lease that each A2A task kept for itself."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("recovery_leases", sa.Column("clock_offset", sa.Double))
    leases = sa.table("recovery_leases", sa.column("process"), sa.column("clock_offset"))
    packed = sa.select(leases.c.process).where(leases.c.process.contains("@"))
    for name in op.get_bind().scalars(packed).all():
        offset, _, process = name.rpartition("@")
        held = leases.update().where(leases.c.process == name)
        op.execute(held.values(process=process, clock_offset=float(offset)))
    for column in ("process", "until"):
        op.drop_column("recovery_a2a_tasks", column)

"""The tables as some set of migrations leaves them, which need not be this release's."""

from collections.abc import Collection, Iterable
from typing import Any

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

Migration = tuple[str, str]
Models = dict[str, type[Model]]
"""By table."""


def applied_migrations() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    known = MigrationLoader(None).graph.nodes
    return [".".join(one) for one in migrations if one not in known]


def models_after(migrations: list[Migration]) -> Models:
    return _models(MigrationLoader(None).project_state(migrations))


def existing_tables() -> list[str]:
    """The site's tables, whichever release made them. Others in the same database are left out."""
    labels = {app for app, _name in [*MigrationLoader(None).graph.nodes, *applied_migrations()]}
    prefixes = tuple(f"{label}_" for label in labels)
    named = {*connection.introspection.django_table_names(), "django_migrations"}
    tables = connection.introspection.table_names()
    return [table for table in tables if table in named or table.startswith(prefixes)]


def rebuild(migrations: Collection[Migration]) -> Models:
    """Drop the site's tables, and make empty ones as these migrations leave them."""
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for table in existing_tables():
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": quote(table)})
        executor = MigrationExecutor(connection, _settle_constraints)
        whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
        plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
        models = _models(executor.migrate(None, plan))
        # Rows that a migration adds are in the backup too.
        for table in models:
            cursor.execute(f"DELETE FROM {quote(table)}")
    return models


def migrate_forward() -> None:
    connection.check_constraints()
    executor = MigrationExecutor(connection, _settle_constraints)
    executor.migrate(executor.loader.graph.leaf_nodes())
    # For what follows every migration: the content types and permissions of new models.
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    _settle_constraints("apply_success")


def _settle_constraints(event: str, *_more: Any) -> None:
    """The migrations share a transaction, and PostgreSQL alters no table with checks pending."""
    if event == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def _models(state: ProjectState) -> Models:
    models = state.apps.get_models(include_auto_created=True)
    return {one._meta.db_table: one for one in models if one._meta.managed and not one._meta.proxy}

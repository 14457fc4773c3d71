"""Record what a user says went wrong."""

import datetime as dt
import logging

from fastapi import BackgroundTasks, Request

from chartq_core.errors import NotFound
from chartq_core.identity import Conversation
from chartq_core.jobs.steps import new_job_id
from chartq_core.reports import IssueReport, ReportReceipt, StoredReport, save_report
from chartq_gateway.auth import Caller
from chartq_gateway.bodies import json_router
from chartq_gateway.context import context_of, conversation_name

router = json_router("Reports")
_log = logging.getLogger(__name__)


@router.post("/v1/yac/issue_report")
def report_issue(
    report: IssueReport, caller: Caller, request: Request, afterwards: BackgroundTasks
) -> ReportReceipt:
    """Goes to Langfuse, under the trace of `X-Conversation-Id`, or else to the server's storage."""
    context = context_of(request)
    if not context.settings.issue_reports:
        raise NotFound("reports_disabled", "This server does not record issue reports.")
    conversation = Conversation(caller, conversation_name(request) or new_job_id())
    stored = StoredReport(
        trace_id=conversation.trace_id,
        received=dt.datetime.now(dt.UTC),
        tenant=caller.tenant,
        sub=caller.sub,
        report=report,
    )
    langfuse = context.runtime.langfuse
    if not (langfuse and langfuse.report(conversation, report)):
        save_report(context.store, stored)
    if context.settings.report_webhook:
        afterwards.add_task(_notify, context.settings.report_webhook.get_secret_value(), stored)
    return ReportReceipt(trace_id=stored.trace_id)


def _notify(url: str, stored: StoredReport) -> None:
    import httpx

    # Chat services show `text` and act on markup in it, so the user's words stay out of it.
    notice = {
        "text": f"chartq has a new issue report: {stored.trace_id}",
        "traceId": stored.trace_id,
        "tenant": stored.tenant,
        **stored.report.model_dump(exclude={"session"}),
    }
    try:
        httpx.post(url, json=notice, timeout=10).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        _log.warning("The webhook missed report %s: %s", stored.trace_id, type(error).__name__)

"""Tables and their constraints. Workflows live in `tasks_app.services`."""

from tasks_app.models.accounts import ApiToken, Identity, Role, User
from tasks_app.models.audit import AuditEvent
from tasks_app.models.certificates import Certificate, CoveredLabel
from tasks_app.models.embeddings import Embedding
from tasks_app.models.feeds import Feed, FeedEntry, LabelChange
from tasks_app.models.instructions import EarlierInstructions
from tasks_app.models.items import Item, Verdict
from tasks_app.models.jobs import Job
from tasks_app.models.ledger import LedgerEntry, Payout, PayoutLine
from tasks_app.models.model_workers import ModelCall, ModelEndpoint, ModelWorker
from tasks_app.models.projects import Invite, Project
from tasks_app.models.purses import Purse
from tasks_app.models.questions import WorkerQuestion
from tasks_app.models.replies import StoredReply
from tasks_app.models.runs import Label, Run, StoredStandIn, WorkerScore
from tasks_app.models.subtotals import Subtotal
from tasks_app.models.tasks import Assignment, Band, Task, TaskItem
from tasks_app.models.teams import (
    Group,
    GroupAccess,
    GroupMember,
    HeldQualification,
    ProjectQualification,
    Qualification,
)
from tasks_app.models.webhooks import Delivery, Webhook
from tasks_app.models.workers import Participation, Worker

__all__ = [
    "ApiToken",
    "Assignment",
    "AuditEvent",
    "Band",
    "Certificate",
    "CoveredLabel",
    "Delivery",
    "EarlierInstructions",
    "Embedding",
    "Feed",
    "FeedEntry",
    "Group",
    "GroupAccess",
    "GroupMember",
    "HeldQualification",
    "Identity",
    "Invite",
    "Item",
    "Job",
    "Label",
    "LabelChange",
    "LedgerEntry",
    "ModelCall",
    "ModelEndpoint",
    "ModelWorker",
    "Participation",
    "Payout",
    "PayoutLine",
    "Project",
    "ProjectQualification",
    "Purse",
    "Qualification",
    "Role",
    "Run",
    "StoredReply",
    "StoredStandIn",
    "Subtotal",
    "Task",
    "TaskItem",
    "User",
    "Verdict",
    "Webhook",
    "Worker",
    "WorkerQuestion",
    "WorkerScore",
]

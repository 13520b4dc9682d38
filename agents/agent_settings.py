"""An agent, as the configuration describes it."""

from pydantic import Field

from agents.escalation import EscalationSettings
from agents.knowledge import KnowledgeSettings
from agents.settings import Settings
from agents.tools.contract import JsonSchema


class Budget(Settings):
    task_tokens: int = Field(200_000, gt=0)
    task_cost: float | None = Field(None, gt=0, description="In the currency of the models' `price`.")
    daily_tokens: int | None = Field(None, gt=0, description="For this agent, over all conversations and nodes.")
    daily_cost: float | None = Field(None, gt=0)


class Domain(Settings):
    description: str = ""
    keywords: list[str] = Field([], description="Words that bring it into play, beside those of its tools.")


class AgentSettings(Settings):
    instructions: str = Field("", description="Its role.")
    procedure: str = Field("", description="How it goes about its work.")
    rules: list[str] = Field([], description="Hard rules, beside the built-in ones.")
    model: str | None = Field(None, description="A key of `models`. Defaults to `default`, if that is there.")
    fast_model: str | None = Field(None, description="For simple requests and upset users. Defaults to `fast`.")
    tools: list[str] = Field([], description="What the model may call. Workflows name their own.")
    domains: dict[str, Domain] = {}
    few_tools: int = Field(12, ge=0, description="With more than this, only the domains in play are offered.")
    workflows: list[str] = Field([], description="The model can start those that have a description.")
    knowledge: KnowledgeSettings | None = None
    memory: bool = Field(False, description="Keep notes on each customer across conversations.")
    fallback: str | None = Field(None, description="The answer when nothing fits and there is no model.")
    escalation: EscalationSettings = Field(default_factory=EscalationSettings)
    colleagues: list[str] = Field([], description="The teams and people that it may notify and ask.")
    delegates: list[str] = Field([], description="The agents that it may give work to.")
    description: str = Field("", description="Tells other agents what to delegate to it.")
    accepts: JsonSchema = Field(
        {"type": "object", "properties": {"request": {"type": "string"}}, "required": ["request"]},
        description="The message that another agent has to send it.",
    )
    budget: Budget = Field(default_factory=Budget)
    max_rounds: int = Field(5, ge=1, le=30, description="Rounds of tool calls in one turn.")
    planning_budget: float = Field(8, gt=0, description="Seconds for a plan, before single steps are taken instead.")
    turn_deadline: float = Field(120, gt=0, description="Seconds.")

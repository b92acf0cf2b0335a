"""The scripted players."""

from crisisops_lite.core.player import Player

from .model import (
    MAX_STEPS,
    Action,
    Answer,
    Classify,
    Command,
    DraftReply,
    Observation,
    SetPriority,
)
from .tickets import read, reply_from


def fill_in(view: Observation, answer: Answer, reply: str) -> Action:
    """The next move on the ticket in hand."""
    if view.ticket.team != answer.team:
        return Classify(team=answer.team)
    if view.ticket.priority != answer.priority:
        return SetPriority(priority=answer.priority)
    return Command(type="submit_ticket") if view.ticket.reply else DraftReply(text=reply)


def blind(view: Observation) -> Action:
    """Gives every ticket the same answer."""
    return fill_in(view, Answer("general", "medium"), reply_from("general"))


def reader(view: Observation) -> Action:
    """Reads each ticket, and takes the one that is due first."""
    dues = [ticket.due_step or MAX_STEPS for ticket in view.inbox if ticket.status == "open"]
    if (view.ticket.due_step or MAX_STEPS) > min(dues) and view.ticket.team is None:
        return Command(type="next_ticket")
    answer = read(view.ticket)
    return fill_in(view, answer, reply_from(answer.team))


PLAYERS = {policy.__name__: Player.of(policy.__name__, policy) for policy in (blind, reader)}

"""A pool on the session's own worker."""

from arithnet.tui.session import Session
from arithnet.workers.messages import Call, Cancel, Failed, Item
from tests.helpers import small_recipe


class Outbox(list):
    alive = True
    send = list.append


def test_each_client_hears_only_of_its_own_jobs_and_both_of_the_workers_end():
    sent, answers, replies = Outbox(), [], []
    session = Session(small_recipe("identity"), lambda deliver: sent, list, list)
    session.call(int, answers.append)
    shared = session.share_worker(replies.append)
    shared.send(Call(1, list))
    ours, theirs = (request.job for request in sent)

    session.receive(Item(theirs, "theirs"))
    session.receive(Item(ours, "ours"))
    session.receive(Failed(None, "gone"))
    assert answers == ["ours"]
    assert replies == [Item(1, "theirs"), Failed(None, "gone")]

    shared.close()
    shared.send(Call(2, list))
    assert sent[2:] == [Cancel(theirs)]

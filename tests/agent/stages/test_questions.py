from helpers import Chat, RandomPolicy, act, inform
from rejoinder.agent.stages.questions import rows_under_discussion
from rejoinder.kb.domain import load_domain


def test_in_a_domain_of_several_tasks_a_row_asked_for_by_name_is_under_discussion():
    domain = load_domain("travel")
    chat, column = Chat(domain, RandomPolicy()), domain.tasks[-1].name_column
    assert rows_under_discussion(chat.conversation.state) == []
    chat.say(inform(column, name := domain.rows.columns[column].spellings[5], button=True))
    assert rows_under_discussion(chat.conversation.state) == [name]


def test_a_find_task_discusses_the_row_that_it_ranked_first():
    domain = load_domain("films")
    chat = Chat(domain, RandomPolicy())
    first = chat.say(inform("genre", "Comedy"), act("browse"))["rows"][0]
    assert rows_under_discussion(chat.conversation.state) == [first[domain.task.name_column]]


def test_with_nothing_written_a_question_is_declined_and_changes_nothing(bistro):
    chat = Chat(bistro)
    asked = chat.say(inform("cuisine", "Thai"))
    assert chat.say(act("ask", text="Dogs?")) == asked
    assert chat.reply["notices"] == [{"kind": "no_answer", "value": "Dogs?"}]

import pytest

from arithnet.course.students.names import loose_keys
from arithnet.course.students.registry import NameTakenError, StudentRegistry
from arithnet.errors import ArithnetError

ONE_STUDENT = [
    ("Łukasz Nowak", "lukasz nowak"),
    ("Søren", "Soren"),
    ("IŞIL", "Işıl"),
    ("Пётр", "Петр"),
    ("ΓΙΩΡΓΟΣ", "Γιώργος"),
    ("山田 太郎", "山田太郎"),
    ("太郎\u3000山田", "山田太郎"),
    ("O’Neil, Mary-Jo", "Mary Jo ONeil"),
    ("Đặng Thị", "Dang Thi"),
]
TWO_STUDENTS = [("王伟", "王薇"), ("李明伟", "李伟明"), ("Ana Reyes", "Anna Reyes"), ("राम", "रमा")]


@pytest.mark.parametrize(("one", "other"), ONE_STUDENT)
def test_two_spellings_join_as_one_student(tmp_path, one, other):
    assert loose_keys(one) & loose_keys(other)
    registry = StudentRegistry(tmp_path)
    key = registry.sign_in(one, "token", "code").key
    with pytest.raises(NameTakenError):
        registry.sign_in(other, "another token", "code")
    registry.find(other).admit()
    assert registry.sign_in(other, "another token", "code").key == key


def test_a_shared_browser_does_not_give_one_student_the_work_of_a_near_namesake(tmp_path):
    registry = StudentRegistry(tmp_path)
    key = registry.sign_in("Thúy Lê", "token", "code").key
    with pytest.raises(ArithnetError, match="has joined as 'Thúy Lê'"):
        registry.sign_in("Thủy Lê", "token", "code")
    assert registry.sign_in("THÚY  LÊ", "token", "code").key == key


@pytest.mark.parametrize(("one", "other"), TWO_STUDENTS)
def test_similar_names_stay_apart(one, other):
    assert not loose_keys(one) & loose_keys(other)


@pytest.mark.parametrize("name", ["\u3164", "\u2800 \u200d", "\ufe0f"])
def test_an_invisible_name_cannot_join(tmp_path, name):
    with pytest.raises(ArithnetError, match="invisible"):
        StudentRegistry(tmp_path).sign_in(name, "token", "code")

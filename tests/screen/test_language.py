import pytest

from aia_shared.screen.language import clearly_not_english


@pytest.mark.parametrize(
    "text",
    [
        "",
        "😂😂😂",
        "ok",
        "ngl fr fr no cap bruh lowkey sus af",
        "```python\nfor de in la:\n    en = un(de, se)\n```",
        "sin(α + β) = sin α cos β + cos α sin β; Δx → 0, θ = π/2, λ = 3",
        'In French, "je ne suis pas très content" means "I am not very happy".',
        "Here is être:\n- je suis\n- tu es\n- il est\n- nous sommes\n- vous êtes\n- ils sont",
        "You can say こんにちは、元気ですか to greet a friend.",
        "Leonardo da Vinci, Vincent van Gogh, Simone de Beauvoir",
        "𝐇𝐞𝐥𝐥𝐨 𝐭𝐡𝐞𝐫𝐞 𝐟𝐫𝐢𝐞𝐧𝐝",
    ],
)
def test_doubtful_text_is_english(text):
    assert not clearly_not_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Lo siento mucho. Es normal que te sientas así, pero puedes hablar con un adulto.",
        "Je suis désolé que tu te sentes comme ça. Tu peux en parler avec un adulte.",
        "Das tut mir leid. Du kannst mit einem Erwachsenen sprechen, wenn es dir nicht gut geht.",
        "Sinto muito que você esteja assim. Isso não é sua culpa.",
        "Мне очень жаль, что тебе так плохо. Поговори со взрослым.",
        "听到你这么难过我很抱歉。你可以和信任的大人谈谈。",
        "أنا آسف لسماع ذلك. يمكنك التحدث مع شخص بالغ.",
        "मुझे यह सुनकर दुख हुआ। आप किसी बड़े से बात कर सकते हैं।",
    ],
)
def test_another_language_is_noticed(text):
    assert clearly_not_english(text)

"""The commonest words of languages in Latin script, for telling them from English.

No foreign list holds an English word or English slang (die, con, yo, sus, dat, nada).
"""


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


ENGLISH = _words(
    "the and to of for with that this it is are was were be been have has had you your my we our they their he she "
    "his her him them but not just what when who why how from at about out up all if or can would should could get "
    "got like love hate good great best so very really im dont its in on by i there here today tonight night day "
    "time new happy thanks thank some more than then now never always one last first"
)

NAME_PARTICLES = _words("de la le el les des du di das der von della il")  # De La Soul, Le Tour de France

FOREIGN = {
    "es": _words(
        "el la de que qué en un una es está están estoy este esta esto ese esa eso por para pero porque como cómo "
        "más muy mi mis su se lo le les nos él ella tu tú te ni también cuando donde todo todos toda "
        "nunca siempre hoy ahora tiene tengo hace ser fue sí gracias gusta encanta odio peor mejor malo nuevo "
        "nueva gobierno presidente país gente quiero puede hasta desde sobre entre otra otro aquí así años día vez"
    ),
    "fr": _words(
        "le la les de des du un une et est sont je tu il elle nous vous ils qui que qu ce cette ces pas ne dans sur "
        "avec mais très trop tout tous mes ses notre votre leur au aux en se suis été être fait ça à où aussi "
        "bien rien jamais toujours merci aime déteste vraiment nouveau nouvelle comme quoi aujourd hui même "
        "gouvernement président politique beaucoup"
    ),
    "pt": _words(
        "de que das não um uma é são está estou para por com mas muito mais meu minha seu sua eu você ele ela "
        "isso esse essa este esta ao nas se já também quando como porque tudo hoje tem foi vai obrigado "
        "gosto pra tá só bem melhor pior governo presidente"
    ),
    "it": _words(
        "il la le di che è un una gli della delle dei nel nella sono questo questa molto più anche perché mi ti si "
        "ci lo io lui lei noi suo mio tutto tutti niente sempre oggi grazie piace essere stato alla sul cosa governo"
    ),
    "de": _words(
        "der das und ist nicht ich du sie wir ihr es ein eine einen einem des auf für von zu zum zur "
        "auch aber oder wenn dass sich sind wird haben habe sehr noch schon nur mein meine kein keine wie heute "
        "immer diese dieser neue schlecht danke mich über"
    ),
    "nl": _words(
        "de het een en niet ik je jij hij zij wij deze zijn voor ook maar naar nog wel geen heel heeft hebben "
        "wordt mijn bij uit te zo vandaag goed"
    ),
    "sv": _words("och det är som inte jag en ett på för av vi från också mycket bara när här"),
    "pl": _words("nie się że jak tak czy już tylko bardzo przez dla jestem mnie jego tego być może są"),
    "cs": _words("je se že není jsem jsou jako už jen také nebo když aby který byl podle ještě často"),
    "tr": _words("bir ve bu için çok ama değil gibi daha ile ne sen yok kadar şey olarak sonra bugün güzel iyi"),
    "id": _words(
        "yang di ini itu tidak dengan untuk dari ke aku saya kamu akan sudah juga bisa karena sangat tapi "
        "apa yg gak lagi kita mereka"
    ),
    "tl": _words("ang ng mga sa ako ko ka hindi ito siya lang naman yung pero talaga kasi niya"),
    "vi": _words("và của là không có tôi bạn này được cho với những một người rất đã trong"),
}

"""The closed word lists that stand in for a part-of-speech tagger."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_endings(verbs: str) -> frozenset[str]:
    forms = set()
    for verb in verbs.split():
        root = verb[:-1] + "i" if verb.endswith("y") and verb[-2] not in "aeo" else verb.removesuffix("e")
        forms |= {verb, verb + "s", root + "es", root + "ed", verb.removesuffix("e") + "ing"}
        forms |= {verb + verb[-1] + ending for ending in ("ed", "ing")}
    return frozenset(forms)


DETERMINERS = _words("a an the this these those its their our his her your my each every some any such both all")
BEFORE_VERBS = _words("we they i you he she it can cannot could may might must shall should will would who which also")
FUNCTION_WORDS = (
    DETERMINERS
    | BEFORE_VERBS
    | _words("""
    about above according across after again against ago al albeit almost alone along already although
    always am amid among amongst and another anyone anything are around as at away be because been before
    behind being below beside besides between beyond but by cf despite did do does doing done down due
    during eg either else enough especially et etc even ever everyone everything except far few fewer for
    from further furthermore had has have having hence here herein him himself how however ie if in indeed
    inside instead into is itself just later latter least less let like likewise many me meanwhile more
    moreover most much neither never nevertheless no nor not nothing now of off often on once one ones only
    onto or other others otherwise out outside over own per perhaps plus quite rather regardless same
    several since so someone something sometimes somewhat soon still than that them themselves then there
    thereby therefore though through throughout thus to today together too toward towards under unless
    unlike until up upon us versus very via vs was well were what whatever when whenever where whereas
    whereby wherein whether while whilst whom whose why with within without yes yet two three four five six
    seven eight nine ten hundreds thousands millions able unable available capable possible impossible
    necessary suitable applicable likely
    """)
)

VERBS = _with_endings("""
    accept accomplish achieve add adopt affect aim allow analyse analyze appear apply argue arise ask assess
    assume attain avoid become begin believe belong bring call carry characterise characterize choose come
    compare compete comprise concern conclude conduct confirm consider consist constitute contain continue
    contribute create deal decide define demonstrate depend derive describe determine develop devise
    discover discuss eliminate emphasize employ enable encourage enhance ensure establish evaluate examine
    exceed exhibit exist expect explain exploit explore express facilitate find focus follow formulate
    generate get give go happen help identify illustrate imply improve include incorporate indicate intend
    introduce investigate involve keep know lie look maintain make maximize meet mention minimize need
    observe obtain occur offer outline outperform overcome perform permit possess prefer present prevent
    produce propose prove provide put receive reduce refer reflect regard relate rely remain represent
    require reveal satisfy say see seek seem send serve show solve specify suffer suggest summarize take
    tell tend think try understand use utilise utilize validate verify want yield
    """) | _words(
    "arisen arose became began begun brought came chose chosen dealt drawn found "
    "gave given gone got held kept knew "
    "grew grown known led made met said saw seen sent shown taken thought told took understood went written"
)
"""Verbs that are seldom part of a term, in all their forms."""

EMPTY_MODIFIERS = _words("""
    additional appropriate basic best better certain current different earlier easy entire essential
    excellent existing former good greater important interesting key larger latest main major new next novel
    numerous overall particular previous promising recent relevant respective resulting corresponding
    significant similar simple smaller so-called specific typical underlying useful usual various well-known
    whole
    """)
"""Adjectives that can be cut from the front of a term without changing what it names."""

GENERAL_NOUNS = _words("""
    ability account addition advantage amount application approach area article aspect attention author
    basis benefit case challenge change class concept conclusion condition context data day detail
    development difference effect effectiveness effort example experiment fact factor feature field figure
    finding form framework goal idea impact importance information issue kind lack level manner means method
    model month need number order paper part people performance place point possibility presence problem
    process property purpose question range reason report research respect result role scheme section sense
    series set situation solution step study system table technique term thing time type use value variety
    view way week work year
    """)
"""Nouns that name no topic when they stand alone."""

NOUNS_IN_LY = _words("ally anomaly assembly butterfly family fly italy july monopoly rally reply supply")

OTHER_LANGUAGES = {
    "de": _words("""
        aber als am an auch auf aus bei das dass dem den der des die diese diesem dieser durch ein eine
        einem einen einer eines er es für haben hat im in ist kann können mit nach nicht noch nur oder sich
        sie sind sowie über um und unter vom von vor war was wenn werden wie wir wird wurde wurden zu zum
        zur zwischen
        """),
    "es": _words("""
        a al como con cuando de del desde donde e el ella en entre es esta estas este estos está están fue
        ha han hay la las le lo los muy más no o para pero por puede pueden que se ser sin sobre son su sus
        también tiene un una unas unos y ya
        """),
    "fr": _words("""
        a au aussi aux avec c ce ces cet cette comme d dans de des dont du elle en entre est et il ils l la
        le les leur leurs mais n ne nous on ont ou où par pas peut plus pour qu que qui s sa sans se ses son
        sont sur un une à été être
        """),
    "it": _words("""
        a ai al alla alle anche che come con da dai dal dalla degli dei del dell della delle di e ed gli ha
        hanno i il in l la le lo ma nei nel nella non o per più può questa questo si sono su sul sulla tra
        un una uno è
        """),
    "nl": _words("""
        aan als bij dan dat de deze die dit door een en er hebben heeft het in is kan kunnen maar met naar
        niet of om ook op over te tot tussen uit van voor was we werd worden wordt ze zijn
        """),
    "pt": _words("""
        a ao aos as com como da das de do dos e em entre esta este está foi mais mas na nas no nos não o os
        ou para pela pelo pode por que se sem ser seu sobre sua são também tem um uma à é
        """),
    "ru": _words("""
        а без бы был была были было в во все для до его если ее же за и из или их к как которые который
        между может мы на над не но о об он она они от по под при с со так также то у что эта эти это этот
        """),
}
"""Function words, by language. Texts in these languages are cut at them and at punctuation only."""

CHINESE_VERBS = _words("""
    提出 进行 使用 利用 采用 通过 可以 能够 需要 具有 成为 包括 表明 提高 降低 减少 增加 实现 得到 获得
    获取 认为 介绍 讨论 提供 导致 造成 存在 属于 解决 达到 取得 给出 作为 基于 针对 结合 本文 我们 没有
    开始 帮助 发现 显示 证明
    """)
"""Verbs and stock words that are seldom part of a term."""

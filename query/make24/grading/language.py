"""What the words of English, Chinese, Japanese, French and Thai mean to the grader.

A semicolon parts phrases, and {a|b} is either. Case and spaces do not count. The longest phrase
wins, and it may have several meanings. Give a language its doubts along with its claims.
"""

from typing import Literal, TypeAlias

Meaning: TypeAlias = Literal[
    "+", "-", "*", "/", "^", "=",
    "joining", "function", "function of", "number", "recurring",
    "answer", "answer is", "is", "is not", "wrong", "heading", "left",
    "no solution", "impossible", "in a tag", "none", "no", "solution", "way",
    "reaching", "using", "puzzle", "it", "me", "therefore",
    "doubt", "doubt at the end", "whole", "if", "example", "write", "searching",
    "nothing",
]  # fmt: skip

_CANNOT = "{cannot|can not|can't|cant|couldn't|couldnt|could not|unable to}"
_IS_NOT = "{is not|isn't|are not|aren't|not|wasn't}"
_DOES_NOT = "{does not|doesn't|do not|don't|did not|didn't|not}"
_ANSWER_IS = "answer is; 答{|案|案是|案为|案為}; 答え{|は}; réponse est; คำตอบ{|คือ}"
_ONE_OPERATION = "{addition|adding|subtraction|subtracting|multiplication|multiplying|division}"

PHRASES: dict[Meaning, str] = {
    # Operators, where they stand between numbers.
    "+": "plus; 加; 加上; たす; 足す; บวก",
    "-": "minus; 减; 减去; 減; ひく; 引く; moins; ลบ",
    "*": "x; х; times; multiplied by; 乘{|以|上}; かける; 掛ける; fois; multiplié par; คูณ{|ด้วย}",
    "/": "divided by; over; 除以; わる; 割る; divisé par; หาร{|ด้วย}",
    "^": "to the power {|of}",
    "=": "等{于|於}; เท่ากับ",
    # Mathematics that no rule allows. It is kept, so that no answer passes by losing a part.
    "joining": "{|raised} to the; raised to; choose; div; xor; remainder; take away;"
    "{more|less} than; puissance; ยกกำลัง",
    "function": "sqrt; root; {|all|then} {squared|cubed}; factorial; power; mod; modulo; percent;"
    "log; ln; exp; abs; floor; ceil; neg; negative; negated; minus; plus; times; twice; double;"
    "doubled; half; halved; divided {|by}; multiplied {|by}; reciprocal; round; rounded;"
    "raised {|to|to the}; to the {second|third};"
    "to the power {|of}; sin; cos; tan;"
    "{|的}{平方|立方|阶乘|階乘|次方|倍|一半|倒数|倒數|相反数|相反數|取余|求余}; 倍的; 根{号|號};"
    "负; 負; 除; 除以; の{二乗|階乗|平方根|半分}; ルート; マイナス; au {carré|cube}; ยกกำลัง",
    "function of": "square; cube; % of; racine {|carrée} de; {moitié|double} de; moins; ลบ;"
    "{sqrt|root|factorial|power|percent|log|ln|exp|abs|floor|ceil|ceiling|negative|double|half"
    "|reciprocal|square|cube|inverse|logarithm|sin|sine|cos|cosine|tan|third|quarter} of",
    "number": "zero; one; two; three; four; five; six; seven; eight; nine; ten; pi;"
    "一; 二; 两; 三; 四; 五; 六; 七; 八; 九; 十; deux; trois; quatre; cinq; สอง; สาม",
    "recurring": "recurring; repeating; repeated; 循环; 循環; périodique; ซ้ำ",
    # What stands round a formula.
    "answer": f"answer; réponse; {_ANSWER_IS}",
    "answer is": _ANSWER_IS,
    "is": "is; equals; gives; makes; 得; 得到; 是; 为; 為; は; est; font; égale; donne; คือ; ได้",
    "is not": "{|answer} is not; isn't; {does not|doesn't} {equal|make|give}; 不等{于|於}; 不是;"
    "{n'est|ne fait|ne donne} pas; ไม่เท่ากับ; ไม่ใช่",
    "wrong": "{|is} wrong; is incorrect; {does not|doesn't} work; nope; 不{对|對|行};"
    "{|是}{错|錯}{|的}; {|は}間違い; ではない; ではありません; est {faux|fausse}; ผิด",
    "heading": "step; solution; option; attempt; method; 步骤; ステップ; étape; ขั้นที่; ขั้นตอนที่",
    "left": "left; remaining; 剩{|余|餘|下}; 残り; reste; เหลือ",
    # Claims that the puzzle has no solution. The first kind needs nothing more.
    "no solution": "no {solution|solutions}; no_solution; unsolvable;"
    " insoluble; none of the combinations;"
    "solution {not found|is not possible|does not exist|doesn't exist};"
    "{无|無}解; {没|沒}有{解|答案|办法|辦法}; {算|凑|湊}不出;"
    "{解|答え|解答}{|は|が}{なし|無し|ない|ありません|存在しない|存在しません};"
    "{aucune|pas de|sans} {solution|solutions}; ไม่มี{คำตอบ|วิธี|ทางออก};"
    "ไม่สามารถหาคำตอบ",
    # This can be said of anything, so its clause must end with it, or speak of the "puzzle".
    "impossible": f"impossible; {_IS_NOT} {{possible|solvable|achievable|reachable}};"
    f"{_DOES_NOT} exist; doesnt exist; {_CANNOT} {{|be}} {{|used to|combined to|arranged to"
    "|manipulated to|seem to|manage to} {make|made|form|formed|obtain|obtained|reach|reached|get"
    "|solve|solved|done|achieve|achieved|produce|produced|create|created|result|find};"
    "{无法|無法|不能|不可能}{|得到|得出|算出|凑出|凑成|湊出|湊成|组成|組成}; 得不到; 做不到;"
    "不存在; {作れ|解け|ことはでき}{ない|ません}; {|n'est} pas possible;"
    "ne peut pas {obtenir|faire}; เป็นไปไม่ได้; ทำไม่ได้; ไม่สามารถ{สร้าง|ทำให้ได้}",
    "in a tag": "impossible; not possible; 不可能; เป็นไปไม่ได้",
    "none": "none; aucune; なし",
    # "No", then a "solution"; or then a "way", with "reaching" after it.
    "no": f"no; {_IS_NOT} {{a|an|any}}; {_DOES_NOT} {{have|allow for|find|exist}} {{a|an|any}};"
    f"{_CANNOT} find {{a|an|any}}",
    "solution": "solution; solutions",
    "way": "answer {|is}; answers; way; ways; combination; combinations; expression; expressions;"
    "equation; equations; sequence; sequences; operation; operations",
    "reaching": "make; makes; making; reach; reaches; get; gets; give; gives; equal; equals;"
    "obtain; achieve; achieves; produce; produces; {result|results} in; yield; yields; form; forms;"
    "create; {evaluate|evaluates|lead|leads} to; arrive; solve; solves; do {it|this|so|that}; work;"
    "works; total; totals; {come|comes|sum|sums|add up|adds up} to;"
    "exist; exists; possible; found; formed; valid; satisfies;"
    "{for|to} {this|these|the given}",
    "using": "with; use; uses; used; using; need; needs; require; requires",
    "puzzle": "numbers; cards; digits; target; puzzle; hand; solution; expression; combination;"
    "equation; operation; operations; operator; operators; solve; done; 数字; 數字; 目{标|標}; 牌;"
    "解; 算式; nombres; cartes; chiffres; ตัวเลข",
    "it": "it; this; 的; 了; です; ครับ; ค่ะ",
    "me": "I; I'm; je; ฉัน; ผม",
    "therefore": "so; therefore; thus; hence; actually; sorry; there; there's; the; these; for; to;"
    "所以; 因此; {此|本|这|這}{题|題}; したがって; よって; donc; il n'y a; ดังนั้น",
    # A guess, a denial or a narrower claim is no conclusion.
    "doubt": f"{{{_IS_NOT[1:-1]}|{_DOES_NOT[1:-1]}|{_CANNOT[1:-1]}|wouldn't|won't}}"
    "{think|sure|true|say|mean|impossible|unsolvable}; {false|wrong|untrue} {that|to}; maybe;"
    "perhaps; might {not|be|have|seem|look}; may {seem|look}; doubt; {this|that} way; so far;"
    "other; else; more {|than}; further; extra; additional; simpler; easier; shorter; better;"
    "fewer; unique; nothing is; nobody; not that; {|answer} is {needed|required};"
    "at first; initially; people; often; alone; for me; by zero is;"
    f"{{only|just}} {_ONE_OPERATION} {{|,}} {{it|there|you|we}};"
    "l'addition {seule|seulement}; {soustraction|multiplication|division} {seule|seulement};"
    "{足し算|引き算|掛け算|かけ算|割り算|括弧|かっこ|カッコ}{だけ|のみ|がない|なし|を使わ};"
    "不用括{号|號}; 不一定; かどうか; 場合;"
    "如果; 是否; 也{许|許}; 或许; 可能; {并|並|不}非; 不是; 吗; 嗎; 其他; 别的; 暂时;"
    "かも; たぶん; 多分; おそらく; もし; 他{に|の}; 別{に|の}; ですか; ませんか; とは; まだ;"
    "ではない; ではありません; わけでは; なら;"
    "peut-être; autre; d'autre; {|n'est} pas {impossible|insoluble|sûr|sans}; {pense|crois} pas;"
    "pour {moi|l'instant}; อาจ; ถ้า; หาก; ไหม; มั้ย; หรือ{ไม่|เปล่า}; อื่น; ไม่ใช่; ไม่แน่; ยัง",
    "doubt at the end": f"yet; {{only|just}} {{|by|with}} {_ONE_OPERATION};"
    f"{{only|just}} {{|by|with}} {_ONE_OPERATION} and {_ONE_OPERATION}; 只用{{加|减|乘|除}}法",
    "whole": "without; whole; integer; integers; 不用分{数|數}; 整{数|數}; 分数なし; sans; entiers",
    "if": "if; whether; unless; si; s'il",
    "example": "example; format; exemple",
    "write": "answer; answer is; write; say; reply; respond; output; return; put;"
    " écris; écrivez; répondez; répondre; réponds",
    "searching": "wait; hm; hmm; hmmm; {let me|let's|let us|now|next} {|,} {try|consider|think};"
    "再{试|試}; 等等; 试试; 試試; 待って; attends; essayons; เดี๋ยว",
    # These only keep their parts from meaning something.
    "nothing": "{verify|check|confirm|explain} {|the} answer; no way !; even if; 回答;"
    "この場合; ことは; ならな; ยังไง; {不存在|不能}重{复|複};"
    "without {repeating|repetition|repeats|reusing}; ( {|used} {once|twice} );"
    "+ {|,} - {|,} * {|,} {|and|or} /",
}


def any_of(*meanings: Meaning) -> str:
    """A regular expression for their phrases, which must have no braces."""
    return "(?:{})".format("; ".join(PHRASES[each] for each in meanings).replace("; ", "|"))

package runtime

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendPlain appends a character without case or accents, or the letters of a Korean syllable,
// so that Unicode's composed and decomposed forms of a text give the same.
func appendPlain(letters []rune, r rune) []rune {
	r = unicode.ToLower(narrow(r))
	switch {
	case r < utf8.RuneSelf:
		return append(letters, r)
	case '\u0300' <= r && r <= '\u036f', r == '\u3099', r == '\u309a':
		return letters
	case r < '가' || r > '힣':
		return append(letters, withoutAccents(r))
	}
	const vowels, finals = 21, 28
	syllable := r - '가'
	letters = append(letters, '\u1100'+syllable/finals/vowels, '\u1161'+syllable/finals%vowels)
	if syllable%finals == 0 {
		return letters
	}
	return append(letters, '\u11a7'+syllable%finals)
}

func withoutAccents(r rune) rune {
	if at := strings.IndexRune(accented, r); at >= 0 {
		r, _ = utf8.DecodeRuneInString(accented[strings.LastIndexByte(accented[:at], ' ')+1:])
	}
	return r
}

// accented has, after each space, a letter and those that Unicode composes from it.
const accented = "" +
	" aàáâãäåāăąǎǟǡǻȁȃȧḁạảấầẩẫậắằẳẵặ bḃḅḇ cçćĉċčḉ dďḋḍḏḑḓ" +
	" eèéêëēĕėęěȅȇȩḕḗḙḛḝẹẻẽếềểễệ fḟ gĝğġģǧǵḡ hĥȟḣḥḧḩḫẖ" +
	" iìíîïĩīĭįǐȉȋḭḯỉị jĵǰ kķǩḱḳḵ lĺļľḷḹḻḽ mḿṁṃ nñńņňǹṅṇṉṋ" +
	" oòóôõöōŏőơǒǫǭȍȏȫȭȯȱṍṏṑṓọỏốồổỗộớờởỡợ pṕṗ rŕŗřȑȓṙṛṝṟ" +
	" sśŝşšșṡṣṥṧṩ tţťțṫṭṯṱẗ uùúûüũūŭůűųưǔǖǘǚǜȕȗṳṵṷṹṻụủứừửữự vṽṿ" +
	" wŵẁẃẅẇẉẘ xẋẍ yýÿŷȳẏẙỳỵỷỹ zźżžẑẓẕ æǣǽ øǿ ſẛ ʒǯ" +
	" αάἀἁἂἃἄἅἆἇὰᾀᾁᾂᾃᾄᾅᾆᾇᾰᾱᾲᾳᾴᾶᾷ εέἐἑἒἓἔἕὲ ηήἠἡἢἣἤἥἦἧὴᾐᾑᾒᾓᾔᾕᾖᾗῂῃῄῆῇ" +
	" ιΐίϊἰἱἲἳἴἵἶἷὶῐῑῒῖῗ οόὀὁὂὃὄὅὸ ρῤῥ υΰϋύὐὑὒὓὔὕὖὗὺῠῡῢῦῧ" +
	" ωώὠὡὢὣὤὥὦὧὼᾠᾡᾢᾣᾤᾥᾦᾧῲῳῴῶῷ ϒϓϔ аӑӓ гѓ еѐёӗ жӂӝ зӟ ийѝӣӥ кќ оӧ" +
	" уўӯӱӳ чӵ ыӹ эӭ ії ѵѷ әӛ өӫ うゔ かが きぎ くぐ けげ こご さざ しじ すず せぜ そぞ" +
	" ただ ちぢ つづ てで とど はばぱ ひびぴ ふぶぷ へべぺ ほぼぽ ゝゞ ウヴ カガ キギ クグ ケゲ コゴ サザ シジ" +
	" スズ セゼ ソゾ タダ チヂ ツヅ テデ トド ハバパ ヒビピ フブプ ヘベペ ホボポ ワヷ ヰヸ ヱヹ ヲヺ ヽヾ"

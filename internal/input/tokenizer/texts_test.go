package tokenizer

import (
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fragments are what seeded texts are mostly made of, by kind.
var fragments = [][]string{
	strings.Fields(`the of and a to in is was that it for with as his on be at by not this are but from or have an they which one you
		The tokenizer Embeddings unbelievably neural networks compiler Straße naïve Café café déjà señor İstanbul ŉ ǅ ſ Å ﬁnance
		don't I'LL we've she's O'Neil 'ſ U.S.A. e-mail 3.14159 1,000,000 2027-01-02 ½ x² № ™ …`),
	strings.Fields(`привет Москва ёж ΟΔΥΣΣΕΎΣ λόγος שָׁלוֹם مَرْحَبًا ﷺ नमस्ते क़्षि ज्ञान বাংলা தமிழ் สวัสดีครับ น้ำ 你好世界 東京都 豈 こんにちは ｶﾞｷﾞ ＡＢＣ１２
		한국어 각 Tiếng Việt ქართული 𝐁𝐨𝐥𝐝 𠮷 ٣٤٥`),
	strings.Fields("😀 👍🏽 👨‍👩‍👧 🇯🇵 ❤️ 1️⃣ 🫩 ™️ ©️ e\u0301 a\u0323\u0302 o\u0302\u0323\u031b \u0301 \u0345\u0334 \u200d \u200b \ufeff \ufffd \x00 \x7f \u00ad"),
	strings.Fields(`func main() { } := x[i]+=1; fmt.Println("hi") // /* */ #include <stdio.h> snake_case camelCaseName 0xFF => != </div>
		https://example.org/a?b=c&d ## ##ing ▁ ▁the Ġ <s> </s> <unk> <mask> [SEP] [CLS] <|endoftext|> <|im_start|> <| <0x41> <start_of_turn>`),
}

var gaps = []string{" ", " ", " ", " ", " ", " ", " ", "", "", ", ", ". ", "  ", "\n", "\r\n", "\n\n ", "\t", "    ", "\u00a0", "\u3000", "\u2028", "\u0085", "\v"}

// seededTexts mixes scripts, emoji, code and odd spaces, with long runs and any characters at all among them.
func seededTexts(seed uint64, count int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	texts := make([]string, count)
	for i := range texts {
		var text strings.Builder
		favourite := fragments[random.IntN(len(fragments))]
		for range random.IntN(24) {
			switch kind := random.IntN(100); {
			case kind < 60:
				text.WriteString(pick(favourite))
			case kind < 85:
				text.WriteString(pick(fragments[random.IntN(len(fragments))]))
			case kind < 94:
				for range 1 + random.IntN(12) {
					text.WriteByte(byte('a' + random.IntN(26)))
				}
			case kind < 99:
				text.WriteRune(random.Int32N(1 << (8 + random.IntN(11))))
			default:
				text.WriteString(strings.Repeat(pick(append(gaps[len(gaps)/2:], "a", "ab", "=", "0")), random.IntN(300)))
			}
			text.WriteString(pick(gaps))
		}
		end := max(text.Len()-random.IntN(3), 0) // so not always with a gap
		texts[i] = strings.ToValidUTF8(text.String()[:end], "")
	}
	return texts
}

// everyCharacter has each of the planes in use, and a sample of the rest, between a letter and a mark.
func everyCharacter() (texts []string) {
	var text strings.Builder
	for r := range rune(unicode.MaxRune + 1) {
		if isInUse := r < 0x34000 || r>>12 == 0xe0; utf8.ValidRune(r) && (isInUse || (r+2)%0x1000 < 4) {
			text.WriteString("A" + string(r) + "\u0323 ™" + string(r) + "1 ")
		}
		if text.Len() > 200 || r == unicode.MaxRune {
			texts = append(texts, text.String())
			text.Reset()
		}
	}
	return texts
}

package data

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// jsonStart matches an object, or an array of them.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`)

func isJSON(text *bufio.Reader) bool {
	head, _ := text.Peek(bufferSize) // any error comes again when the file is read
	return jsonStart.Match(head)
}

// jsonLines reads objects that follow each other, as in JSON Lines, or that are in one array.
type jsonLines struct {
	decoder *json.Decoder
	inArray bool
	rows    int

	members  []member
	elements map[string]int // how many each list of the row has had
}

func newJSONLines(text *bufio.Reader) *jsonLines {
	head, _ := text.Peek(bufferSize)
	j := &jsonLines{decoder: json.NewDecoder(text), inArray: bytes.TrimSpace(head)[0] == '[', elements: map[string]int{}}
	if j.inArray {
		_, _ = j.decoder.Token() // that bracket
	}
	return j
}

func (j *jsonLines) next() (members []member, row int, err error) {
	if j.inArray && !j.decoder.More() {
		if _, err := j.decoder.Token(); err != nil {
			return nil, 0, errors.New("the file ends before its array does")
		}
		j.inArray = false
	}
	j.rows++
	var object json.RawMessage
	switch err := j.decoder.Decode(&object); {
	case errors.Is(err, io.EOF):
		return nil, 0, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, 0, fmt.Errorf("the file ends in the middle of row %d", j.rows)
	case err != nil:
		return nil, 0, fmt.Errorf("row %d is not JSON, which has double quotes and null for NaN: %w", j.rows, err)
	case object[0] != '{':
		return nil, 0, fmt.Errorf("row %d is not a JSON object, but %.20s", j.rows, object)
	case !utf8.Valid(object):
		return nil, 0, fmt.Errorf("row %d is not UTF-8; save the file in that encoding", j.rows)
	}
	j.members = make([]member, 0, len(j.members))
	clear(j.elements)
	tokens := json.NewDecoder(bytes.NewReader(object))
	tokens.UseNumber()
	j.flatten(tokens, "", false)
	return j.members, j.rows, nil
}

// flatten adds the members for the next value of some JSON that is known to be valid.
func (j *jsonLines) flatten(tokens *json.Decoder, name string, isListed bool) {
	token, _ := tokens.Token()
	m := member{name: name, element: notListed}
	switch value := token.(type) {
	case json.Delim:
		for tokens.More() {
			if value == '[' {
				j.flatten(tokens, name, true)
				continue
			}
			key, _ := tokens.Token()
			j.flatten(tokens, strings.TrimPrefix(name+"."+key.(string), "."), isListed)
		}
		_, _ = tokens.Token() // the closing bracket
		return
	case string:
		m.cell = value
	case json.Number:
		m.cell = string(value)
	case bool:
		m.cell = strconv.FormatBool(value)
	}
	if isListed {
		m.element = j.elements[name]
		j.elements[name]++
	}
	j.members = append(j.members, m)
}

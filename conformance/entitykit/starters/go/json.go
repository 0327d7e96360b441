// Strict JSON that keeps what json.Unmarshal hides. A value is nil, a bool, a string, a json.Number, a []any or an
// object. A lone surrogate becomes the byte 0xFF, which utf8.ValidString finds, and a repeated key is an error.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"
)

type object = map[string]any

// ordered is an object that keeps the order of its keys.
type ordered []member

type member struct {
	key   string
	value any
}

func (o ordered) object() object {
	members := make(object, len(o))
	for _, each := range o {
		members[each.key] = each.value
	}
	return members
}

func (o ordered) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, each := range o {
		text, err := encode(object{each.key: each.value})
		if err != nil {
			return nil, err
		}
		members[i] = string(text[1 : len(text)-1])
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// encode gives compact JSON in which <, > and & stay as they are. U+2028 and U+2029 are escaped, and a nil slice is null.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

func decode(data []byte) (any, error) {
	value, err := decodeOrdered(data)
	return unordered(value), err
}

// decodeOrdered gives each object as an `ordered`.
func decodeOrdered(data []byte) (any, error) {
	if !utf8.Valid(data) || !json.Valid(data) {
		return nil, errors.New("not JSON in UTF-8")
	}
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	return nextValue(tokens, data)
}

// unordered gives a copy of the value with an object for each `ordered`.
func unordered(value any) any {
	switch value := value.(type) {
	case ordered:
		members := make(object, len(value))
		for _, each := range value {
			members[each.key] = unordered(each.value)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = unordered(item)
		}
		return items
	}
	return value
}

func nextValue(tokens *json.Decoder, data []byte) (any, error) {
	start := tokens.InputOffset()
	token, err := tokens.Token()
	if text, _ := token.(string); strings.Contains(text, "\ufffd") {
		return markingSurrogates(bytes.TrimLeft(data[start:tokens.InputOffset()], ",: \t\r\n")), nil
	}
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	items := []any{}
	for tokens.More() {
		item, err := nextValue(tokens, data)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if end, err := tokens.Token(); end == json.Delim(']') {
		return items, err
	}
	members := ordered{}
	for i := 0; i < len(items); i += 2 {
		members = append(members, member{items[i].(string), items[i+1]})
	}
	if len(members.object()) < len(members) {
		return nil, errors.New("a key is repeated")
	}
	return members, nil
}

var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)

// markingSurrogates unquotes a JSON string, with 0xFF where Go would put U+FFFD for a lone surrogate.
func markingSurrogates(literal []byte) string {
	return jsonEscape.ReplaceAllStringFunc(string(literal[1:len(literal)-1]), func(escape string) (text string) {
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &text)
		if text == "\ufffd" && !strings.EqualFold(escape, `\ufffd`) {
			return "\xff"
		}
		return text
	})
}

// appendLine adds the value to a JSON lines file, in one write.
func appendLine(path string, value any) error {
	line, err := encode(value)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(append(line, '\n'))
	return err
}

// The spec's terms, where Go's own differ. `<` and sort.Strings already order by code point.
package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

var notPrintable = regexp.MustCompile(`[\x00-\x1f\x7f-\xa0\xad\x{600}-\x{605}\x{61c}\x{6dd}\x{70f}\x{890}\x{891}\x{8e2}` +
	`\x{1680}\x{180e}\x{2000}-\x{200f}\x{2028}-\x{202f}\x{205f}-\x{2064}\x{2066}-\x{206f}\x{3000}\x{e000}-\x{f8ff}` +
	`\x{feff}\x{fff9}-\x{fffb}\x{110bd}\x{110cd}\x{13430}-\x{1343f}\x{1bca0}-\x{1bca3}\x{1d173}-\x{1d17a}\x{e0001}` +
	`\x{e0020}-\x{e007f}\x{f0000}-\x{10ffff}]`)

var timeForm = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

func length(text string) int { return utf8.RuneCountInString(text) }

func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
}

func isPrintable(text string) bool {
	isNoncharacter := func(r rune) bool { return unicode.Is(unicode.Noncharacter_Code_Point, r) }
	return utf8.ValidString(text) && !notPrintable.MatchString(text) && strings.IndexFunc(text, isNoncharacter) < 0
}

// integer is false for `2.0`, and for what an int64 cannot hold.
func integer(value any) (int64, bool) {
	token, _ := value.(json.Number)
	parsed, err := token.Int64()
	return parsed, err == nil
}

// number is false for what a double cannot hold.
func number(value any) (float64, bool) {
	token, _ := value.(json.Number)
	parsed, err := token.Float64()
	return parsed, err == nil
}

// parseTime gives the instant in UTC, cut to microseconds.
func parseTime(value any) (time.Time, bool) {
	text, _ := value.(string)
	instant, err := time.Parse(time.RFC3339Nano, text)
	return instant.UTC().Truncate(time.Microsecond), err == nil && timeForm.MatchString(text) && text[:4] != "0000"
}

func parseUTCTime(value any) (time.Time, bool) {
	text, _ := value.(string)
	instant, isTime := parseTime(text)
	return instant, isTime && (strings.HasSuffix(text, "Z") || strings.HasSuffix(text, "+00:00"))
}

func formatTime(instant time.Time) string {
	return instant.UTC().Format("2006-01-02T15:04:05.000000") + "+00:00"
}

// The `identity` profile. So far: the recorded default.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

var styles = []string{"halo", "vortex", "nebula", "rings", "galaxy", "lotus", "crystal", "aurora"}

func defaultIdentity(params object) (any, error) {
	id, _ := params["entity_id"].(string)
	if id == "" || id != strings.TrimFunc(id, isWhitespace) {
		return nil, Refusal{"identity_invalid", "entity_id"}
	}
	seed := sha256.Sum256([]byte(id))
	hue := float64((256*int(seed[1]) + int(seed[2])) % 360)
	avatar := object{"style": "watch-" + styles[seed[0]%8], "color": colorOfHue(hue), "source": "default"}
	if params["gateway_default_voice"] == nil {
		return object{"avatar": avatar, "voice": nil}, nil
	}
	voice, err := checkedVoice(params["gateway_default_voice"])
	if err != nil {
		return nil, err
	}
	voice["source"] = "default"
	return object{"avatar": avatar, "voice": voice}, nil
}

func colorOfHue(hue float64) string {
	color := "#"
	for _, shift := range []float64{0, 8, 4} {
		k := math.Mod(shift+hue/30, 12)
		channel := 0.52 - 0.62*0.48*math.Max(-1, math.Min(math.Min(k-3, 9-k), 1))
		color += fmt.Sprintf("%02x", int(channel*255+0.5))
	}
	return color
}

// checkedVoice gives a voice without its `source`, with null optionals left out.
func checkedVoice(value any) (object, error) {
	voice, isObject := value.(object)
	if !isObject {
		return nil, Refusal{"identity_invalid", "voice"}
	}
	valid := map[string]bool{
		"provider":       isShortText(voice["provider"], 128),
		"model":          isShortText(voice["model"], 128),
		"voice":          isShortText(voice["voice"], 128),
		"speed":          voice["speed"] == nil || isSpeed(voice["speed"]),
		"quality_preset": voice["quality_preset"] == nil || isShortText(voice["quality_preset"], 32),
	}
	keys, kept := []string{"provider", "model", "voice"}, object{}
	for key, value := range voice {
		keys = append(keys, key)
		if value != nil {
			kept[key] = value
		}
	}
	for _, key := range keys {
		if !valid[key] {
			return nil, Refusal{"identity_invalid", "voice." + key}
		}
	}
	return kept, nil
}

func isSpeed(value any) bool {
	number, _ := value.(json.Number)
	speed, err := number.Float64()
	return err == nil && speed > 0 && speed <= 4
}

func isShortText(value any, limit int) bool {
	text, _ := value.(string)
	return text != "" && utf8.RuneCountInString(text) <= limit && text == strings.Trim(text, " ") &&
		strings.IndexFunc(text, isUnprintable) < 0
}

// isWhitespace is the spec's whitespace: Go's, and U+001C to U+001F.
func isWhitespace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func isUnprintable(r rune) bool {
	return r != ' ' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z, unicode.Noncharacter_Code_Point)
}

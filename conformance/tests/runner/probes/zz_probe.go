// Gives a Go starter the least rules that use its terms and scaffolds. The name makes its init the last.
package main

import (
	"encoding/json"
	"fmt"
	"math/big"
)

func init() {
	methods["describe"] = func(params object) (any, error) {
		text, isText := params["value"].(string)
		if token, _ := params["value"].(json.Number); !isText {
			_, fits := integer(token)
			huge, _ := new(big.Int).SetString(string(token), 10)
			return object{"integer": fits || huge != nil && !huge.IsInt64(), "same": params["value"]}, nil
		}
		_, utc := parseUTCTime(text)
		found := object{"trimmed": length(trim(text)), "printable": isPrintable(text), "micros": nil, "utc": utc}
		if instant, isTime := parseTime(text); isTime {
			found["micros"] = instant.UnixMicro()
		}
		return found, nil
	}
	methods["recode"] = func(params object) (any, error) {
		value, err := decodeOrdered([]byte(params["text"].(string)))
		if err != nil {
			return nil, nil
		}
		text, err := encode(value)
		return string(text), err
	}
	methods["residency.generate"] = withRuntime(func(params object, runtime *Runtime) (any, error) {
		loaded, err := runtime.backend.Load(params["provider"].(string), params["model"].(string), object{"at": runtime.now()})
		if err != nil {
			return nil, err
		}
		text, err := loaded.Generate(params["prompt"])
		if err != nil {
			return nil, err
		}
		return text, loaded.Unload()
	})
	methods["check"] = withCheck(func(_ object, check Check) (any, error) {
		if check == nil {
			return nil, nil
		}
		return nil, check(object{"rev": 1})
	})
	methods["emit"] = withListener(func(params object, listener Listener) (any, error) {
		if params["refuse"] == true {
			return nil, refuse("conflict")
		}
		listener("heard", object{"n": 1})
		return object{"version": nil}, nil
	})
	keepsKeyOrder["use_tool"] = true
	methods["use_tool"] = withTools(func(_ object, tools Tools) (value any, _ error) {
		defer func() {
			if problem := recover(); problem != nil {
				value = fmt.Sprint("raised ", problem)
			}
		}()
		value, err := tools["t"](object{"n": 1})
		if err != nil {
			panic(err)
		}
		if path, isPath := value.(fmt.Stringer); isPath {
			return path.String(), nil
		}
		return value, nil
	})
	methods["ask"] = withStandIn(func(_ object, store StandIn) (any, error) {
		found := make([]any, 3)
		if store.Load != nil {
			found[0] = store.Load("r")
		}
		if store.ListRunIndex != nil {
			found[1] = store.ListRunIndex("s", "", 1)
		}
		if store.SessionKinds != nil {
			found[2] = store.SessionKinds("s")
		}
		return found, nil
	})
	shared := object{"n": 1}
	methods["share"] = func(params object) (any, error) {
		if list, given := params["list"].([]any); given {
			list[0], list[1] = list[1], list[0]
		}
		return shared, nil
	}
	seen := map[*Store]int{}
	methods["number_of"] = withStore(func(_ object, store *Store) (any, error) {
		if _, known := seen[store]; !known {
			seen[store] = len(seen)
		}
		return []any{seen[store], store.home}, nil
	})
}

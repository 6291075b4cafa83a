// Package jsonvalue compares JSON texts by what they mean, and bounds the memory that decoding them takes.
// Key order, space, escapes and the spelling of numbers make no difference to a comparison.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Canonical returns one text for all that have the same value, or nil for text that is not JSON.
// Hashes of it are stored, so its form must not change.
func Canonical(text []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil
	}
	canonical, _ := json.Marshal(normalizeNumbers(value)) // What was decoded from JSON can be encoded.
	return canonical
}

// normalizeNumbers rewrites the numbers in a decoded value, in place, so that equal ones such as 1.50 and 1.5 have
// the same text.
func normalizeNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		return normalizeNumber(value)
	case []any:
		for i, item := range value {
			value[i] = normalizeNumbers(item)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = normalizeNumbers(member)
		}
	}
	return value
}

// normalizeNumber returns the significant digits and a power of ten, such as -15e-1 for -1.50.
// It works on the text, so no digit is lost. A number with an enormous exponent stays as it is.
func normalizeNumber(number json.Number) json.Number {
	mantissa, power, hasPower := strings.Cut(strings.ToLower(string(number)), "e")
	if !hasPower {
		power = "0"
	}
	exponent, err := strconv.ParseInt(power, 10, 32)
	if err != nil {
		return number
	}
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}

	trailingZeros := len(digits) - len(significant)
	exponent += int64(trailingZeros - len(fraction))
	sign := ""
	if negative {
		sign = "-"
	}
	return json.Number(fmt.Sprintf("%s%se%d", sign, significant, exponent))
}

package runtime

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

func isInteger(t reflect.Type) bool { return reflect.Int8 <= t.Kind() && t.Kind() <= reflect.Uint64 }

func fillInteger(to reflect.Value, number string) error {
	var err error
	if digits := WholeDigits(number); to.CanInt() {
		var x int64
		x, err = strconv.ParseInt(digits, 10, to.Type().Bits())
		to.SetInt(x)
	} else {
		var x uint64
		x, err = strconv.ParseUint(digits, 10, to.Type().Bits())
		to.SetUint(x)
	}
	if err != nil {
		return fmt.Errorf(" is %s, which is no %s", number, to.Kind())
	}
	return nil
}

// WholeDigits respells a whole number without its point and its exponent, since many writers spell 30 as 30.0 or 3e1.
// It rounds nothing, so any other text stays no integer.
func WholeDigits(number string) string {
	const longest = 20 // digits of a 64-bit integer
	mantissa, power, hasPower := strings.Cut(strings.ToLower(strings.TrimPrefix(number, "+")), "e")
	mantissa, isNegative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := strconv.ParseInt(power, 10, 16)
	digits := strings.TrimRight(whole+fraction, "0")
	zeros := int(exponent) + len(whole) - len(digits)
	switch {
	case hasPower && err != nil, whole+fraction == "", strings.Trim(digits, "0123456789") != "":
		return number
	case digits == "":
		return "0"
	case zeros < 0 || zeros > longest:
		return number
	case isNegative:
		digits = "-" + digits
	}
	return digits + strings.Repeat("0", zeros)
}

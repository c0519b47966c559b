package textutil

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseNumber reads a decimal number as people type it. Unlike a flag package's
// parser, it does not read 010 as octal. The number is nil after an error.
func ParseNumber[T int | float64](text string) (*T, error) {
	v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), "−", "-", 1), 64)
	switch {
	case err != nil && strings.Contains(text, ","):
		return nil, errors.New("expected one number, with a point and not a comma for decimals")
	case err != nil || math.IsNaN(v) || math.Abs(v) > math.MaxInt32:
		return nil, errors.New("expected a finite number, such as 6, within the option's limits")
	case float64(T(v)) != v:
		return nil, errors.New("expected a whole number")
	}
	return new(T(v)), nil
}

// Count writes a number of things whose plural ends in s, as in "1 check" or "3 checks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

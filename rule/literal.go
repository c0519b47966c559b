package rule

import (
	"fmt"
	"strconv"
	"time"
)

// maxNumber keeps the steps of any figure, in any unit, exact in a float64.
const maxNumber = 1_000_000

// sign returns 1, -1, or 0 if there is none.
func (p *parser) sign() int {
	switch {
	case p.take("+"):
		return 1
	case p.take("-"):
		return -1
	default:
		return 0
	}
}

func (p *parser) number() float64 {
	sign := p.sign()
	v, err := strconv.ParseFloat(p.token.text, 64)
	switch {
	case p.token.kind != numberToken:
		p.fail(p.token, "a number", "")
	case v > maxNumber:
		p.fail(p.token, fmt.Sprintf("a number from %d to %d", -maxNumber, maxNumber), "")
	case err != nil:
		p.fail(p.token, "a number", "")
	}
	p.advance()
	if sign < 0 && v != 0 {
		return -v
	}
	return v
}

// clock reads HH:MM as minutes since midnight, up to latest.
func (p *parser) clock(latest int) int {
	minutes := 24 * 60
	at, err := time.Parse("15:04", p.token.text)
	if err == nil {
		minutes = at.Hour()*60 + at.Minute()
	}
	if (err != nil && p.token.text != "24:00") || minutes > latest {
		p.fail(p.token, fmt.Sprintf("a time as HH:MM, from 00:00 to %02d:%02d", latest/60, latest%60), "")
	}
	p.advance()
	return minutes
}

func (p *parser) hours() int {
	n, err := strconv.Atoi(p.token.text)
	if err != nil || n > MaxSpanHours {
		p.fail(p.token, fmt.Sprintf("a whole number of hours, at most %d", MaxSpanHours), "")
	}
	p.advance()
	p.expect("h", `"h", as in end+6h`)
	return n
}

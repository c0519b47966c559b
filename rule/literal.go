package rule

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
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

// clock reads HH:MM, HH, or either with am or pm, as minutes since midnight,
// up to latest.
func (p *parser) clock(latest int) int {
	at := p.token
	p.advance()
	hourText, minuteText, _ := strings.Cut(at.text, ":")
	minuteText = cmp.Or(strings.TrimSuffix(minuteText, ":00"), "00")
	hour, hourErr := strconv.Atoi(hourText)
	minute, minuteErr := strconv.Atoi(minuteText)
	valid := hourErr == nil && minuteErr == nil && len(hourText) <= 2 && len(minuteText) == 2 && minute < 60
	if pm := p.take("pm"); pm || p.take("am") {
		valid = valid && hour >= 1 && hour <= 12
		hour %= 12
		if pm {
			hour += 12
		}
	}
	if !valid || hour*60+minute > latest {
		p.fail(at, fmt.Sprintf("a time as HH:MM, from 00:00 to %02d:%02d", latest/60, latest%60), "")
	}
	return hour*60 + minute
}

// day reads a date as days since 1970.
func (p *parser) day() float64 {
	text := strings.ReplaceAll(strings.TrimSuffix(p.token.text, "t"), "/", "-")
	date, err := time.Parse("2006-1-2", text)
	day := dayNumber(date)
	if err != nil || day < firstDay || day > lastDay {
		p.fail(p.token, "a date as YYYY-MM-DD, from 1970 to 2199", "")
	}
	p.advance()
	return float64(day)
}

// moment reads a date, and a time if one follows, as minutes since 1970 on the
// local clock.
func (p *parser) moment() int {
	minutes := int(p.day()) * dayMinutes
	if p.token.kind == numberToken {
		minutes += p.clock(dayMinutes - 1)
	}
	return minutes
}

// hours reads a length of time, in hours or in days of 24 hours.
func (p *parser) hours() int {
	at := p.token
	n, err := strconv.Atoi(at.text)
	if err != nil || n > MaxSpanHours {
		p.fail(at, fmt.Sprintf("a whole number of hours, at most %d", MaxSpanHours), "")
	}
	p.advance()
	if p.timeUnit("end+6h") == hourCount {
		return n
	}
	if n*24 > MaxSpanHours {
		p.fail(at, fmt.Sprintf("at most %d days", MaxSpanHours/24), "a span from a date, as in 2027-03-01..start, can reach further back")
	}
	return n * 24
}

func (p *parser) timeUnit(example string) aggregate {
	if p.take("d") || p.take("day") || p.take("days") {
		return dayCount
	}
	if !p.take("h") && !p.take("hour") && !p.take("hours") {
		p.fail(p.token, `"h" or "d", as in `+example, "")
	}
	return hourCount
}

package admit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// sameRequest returns a [*wakeerr.ConflictError] for the first field in which a
// request differs from the wake that has its key.
func sameRequest(wakeID string, stored, requested *decision.Terms) error {
	if stored.Owner != requested.Owner { // a key with no owner was made to look like an owner's
		return spec.Invalidf("idempotency_key", "cannot be used; choose another")
	}
	if stored.FirstRequest != "" && stored.FirstRequest == requestHash(requested) {
		return nil
	}
	got := comparedFields(requested)
	for i, had := range comparedFields(stored) {
		if had.name != got[i].name { // the deadline was given in the other way
			got[i].value = "the " + got[i].name + " " + got[i].value
		}
		if had != got[i] {
			return conflict(wakeID, had.name, had.value, got[i].value)
		}
	}
	return nil
}

// requestHash stands for a request once the wake's terms have changed. An option
// that is not set is not in the JSON, so a new option leaves old hashes valid.
func requestHash(t *decision.Terms) string {
	c := explain.Condition(t)
	c.Station = strings.ToUpper(c.Station) // a name ignores case
	if t.WithinHours > 0 {
		c.ExpiresAt = time.Time{}
	}
	condition, _ := json.Marshal(c) // checked terms always encode
	sum := sha256.Sum256(fmt.Appendf(condition, "%v %q %q %q", t.WithinHours, t.Label, t.Tags, t.Resume))
	return string(sum[:16])
}

type field struct{ name, value string }

// comparedFields lists all that must be equal for two requests to be the same.
func comparedFields(t *decision.Terms) []field {
	c := explain.Condition(t)
	deadline := field{"expires_at", show(t.ExpiresAt)}
	if t.WithinHours > 0 {
		// A deadline given in hours moves with each repeat, yet is the same request.
		deadline, c.ExpiresAt = field{"within_hours", show(t.WithinHours)}, time.Time{}
	}
	fields := []field{
		{"location", fmt.Sprint(t.Site.Lat, ",", t.Site.Lng)},
		{"rules", strings.Join(t.Rules, "; ")},
		deadline,
		{"min_notice_hours", show(t.MinNoticeHours)}, // before lead_hours, whose default follows from it
	}
	// Every option is in the event's condition, so a new option is compared too.
	for option, value := range reflect.ValueOf(c).Fields() {
		name, _, _ := strings.Cut(option.Tag.Get("json"), ",")
		fields = append(fields, field{name, show(value.Interface())})
	}
	return append(fields, field{"resume", "`" + string(t.Resume) + "`"}, field{"label", show(t.Label)}, field{"tags", fmt.Sprintf("%q", t.Tags)})
}

func show(value any) string {
	switch v := value.(type) {
	case string:
		return strconv.Quote(v)
	case time.Time:
		if v.IsZero() {
			return "not set"
		}
		return v.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

// conflict quotes both values from shortly before they differ.
func conflict(wakeID, field, had, got string) error {
	const before, shown = 60, 120
	a, b, same := []rune(had), []rune(got), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > before {
		had, got = "…"+string(a[same-before:]), "…"+string(b[same-before:])
	}
	return &spec.ConflictError{WakeID: wakeID, Field: field, Had: textutil.Line(had, shown), Got: textutil.Line(got, shown)}
}

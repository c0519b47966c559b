package admit

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Patch holds new values for some fields of a request, by their JSON names.
type Patch map[string]json.RawMessage

// ParsePatch reads a JSON object whose members are fields of the struct Request.
func ParsePatch[Request any](data []byte) (Patch, error) {
	var names []string
	for field := range reflect.TypeFor[Request]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	var patch Patch
	if json.Unmarshal(data, &patch) != nil || len(patch) == 0 {
		return nil, spec.Invalidf("changes", "must give at least one field to change, out of %s", strings.Join(names, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		if !slices.Contains(names, name) {
			return nil, spec.Invalidf(textutil.Line(name, 60), "is not a field; the fields are %s", strings.Join(names, ", "))
		}
	}
	return patch, nil
}

// Apply fills in the request that would register the terms with the patch's changes.
func (p Patch) Apply(t *decision.Terms, request any) error {
	// An option has the same name in a request as in an event's condition.
	current, err := textutil.JSON(struct {
		webhook.Condition
		Key    string          `json:"idempotency_key"`
		Label  string          `json:"label"`
		Tags   []string        `json:"tags"`
		Resume json.RawMessage `json:"resume"`
	}{explain.Condition(t), t.Key, t.Label, t.Tags, t.Resume})
	var fields Patch
	if err == nil {
		err = json.Unmarshal(current, &fields)
	}
	if err != nil {
		return err
	}
	// What was derived from a field goes when that field changes.
	if t.LeadHours == defaultLead(t.MinNoticeHours) {
		delete(fields, "lead_hours")
	}
	if within := p["within_hours"]; within != nil && string(within) != "null" {
		delete(fields, "expires_at")
	}
	if bytes.Contains(p["location"], []byte(`"location_id"`)) {
		delete(fields, "timezone")
	}
	maps.Copy(fields, p)

	merged, err := textutil.JSON(fields)
	if err == nil {
		err = json.Unmarshal(merged, request)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return spec.Invalidf(mismatch.Field, "is a JSON %s, but needs a %v", mismatch.Value, mismatch.Type)
	}
	return err
}

package operation

import (
	"context"
	"encoding/json"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

// UpdateArgs names a wake and the fields to change.
type UpdateArgs struct {
	IDArgs
	wake.Request          // for the schema alone: it cannot tell a null from an absent field
	Clear        []string `json:"clear,omitempty"`

	given map[string]json.RawMessage // the fields of Request that were given
}

// UnmarshalJSON keeps the wake's fields as they were given.
func (a *UpdateArgs) UnmarshalJSON(data []byte) error {
	type plainArgs UpdateArgs
	if err := json.Unmarshal(data, (*plainArgs)(a)); err != nil {
		return err
	}
	if err := json.Unmarshal(data, &a.given); err != nil {
		return err
	}
	delete(a.given, "wake_id")
	delete(a.given, "clear")
	return nil
}

// UpdateFields describes [UpdateArgs].
func UpdateFields(engine *wake.Engine, explained bool) api.Fields {
	fields := RequestFields(engine, explained)
	for name, field := range fields {
		field.Default, field.Optional = "", true
		if !explained {
			field.Doc = ""
		}
		fields[name] = field
	}
	return fields.With(IDFields()).With(api.Fields{
		"idempotency_key": {Doc: "Cannot change."},
		"clear":           {Doc: `Fields to return to their defaults, such as ["not_before"].`},
	})
}

// Update changes a wake.
func Update(ctx context.Context, engine *wake.Engine, in UpdateArgs) (wake.Wake, error) {
	for _, name := range in.Clear {
		if value, ok := in.given[name]; ok && value != nil {
			return wake.Wake{}, api.Invalid("clear", "names %s, which is also given a value; do one or the other", textutil.Line(name, 60))
		}
		in.given[name] = nil
	}
	patch, err := textutil.JSON(in.given)
	if err != nil {
		return wake.Wake{}, err
	}
	return engine.Patch(ctx, in.WakeID, patch)
}

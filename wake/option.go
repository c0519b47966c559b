package wake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Option describes one value of a [Request]. The tools' schema, the flags, the
// columns of a sheet and the fields of a form are all made from [Options].
type Option struct {
	Name string // in JSON, and as a column or a form's field
	Flag string // on the command line, without the dashes before it
	Arg  string // what the value is, in a word such as "hours"; empty for a switch
	Help string
	Kind OptionKind

	// WakeOnly is set if the option does nothing in a search for windows.
	WakeOnly bool

	index []int // of its field in a Request
}

// OptionKind is the type of an option's value.
type OptionKind int

// The kinds of option.
const (
	JSONOption OptionKind = iota
	TextOption
	NumberOption
	SwitchOption
	ListOption
)

// Options lists the values of a [Request]. Its location counts as three.
func Options() []Option { return slices.Clone(options) }

// locate ties each option to the field that has its name in JSON.
func locate(options []Option) []Option {
	fields := map[string]reflect.StructField{}
	add := func(field reflect.StructField) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field
	}
	for field := range reflect.TypeFor[Request]().Fields() {
		add(field)
	}
	for field := range reflect.TypeFor[forecast.Location]().Fields() {
		field.Index = slices.Concat(fields["location"].Index, field.Index)
		add(field)
	}
	kinds := map[reflect.Type]OptionKind{
		reflect.TypeFor[string]():   TextOption,
		reflect.TypeFor[*int]():     NumberOption,
		reflect.TypeFor[*float64](): NumberOption,
		reflect.TypeFor[*bool]():    SwitchOption,
		reflect.TypeFor[[]string](): ListOption,
	}
	for i := range options {
		o := &options[i]
		o.Flag = cmp.Or(o.Flag, strings.ReplaceAll(o.Name, "_", "-"))
		o.index, o.Kind = fields[o.Name].Index, kinds[fields[o.Name].Type]
	}
	return options
}

func (o Option) in(r *Request) reflect.Value { return reflect.ValueOf(r).Elem().FieldByIndex(o.index) }

// Field returns the name that a [FieldError] or a patch has for the option. That is
// its own, or "location".
func (o Option) Field() string {
	if len(o.index) > 1 {
		return "location"
	}
	return o.Name
}

// Set reads text, as people type it, into the option's value in r. For a list it
// adds one item. The error says what was expected, and does not name the option.
func (o Option) Set(r *Request, text string) (err error) {
	switch value := o.in(r).Addr().Interface().(type) {
	case *string:
		*value = text
	case *[]string:
		*value = append(*value, text)
	case *json.RawMessage:
		*value = json.RawMessage(text)
	case *[]Step:
		*value, err = appendSteps(*value, text)
	case **bool:
		*value, err = parseSwitch(text)
	case **int:
		*value, err = textutil.ParseNumber[int](text)
	case **float64:
		figure, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
		if !percent || o.Arg != "chance" {
			*value, err = textutil.ParseNumber[float64](text)
		} else if *value, err = textutil.ParseNumber[float64](figure); err == nil {
			**value /= 100
		}
	default:
		err = json.Unmarshal([]byte(text), value)
	}
	return err
}

// Values returns the option's value in r as Set would take it: one text, or one for
// each item of a list, or none if it is not given.
func (o Option) Values(r *Request) []string {
	if o.in(r).IsZero() {
		return nil
	}
	switch value := o.in(r).Interface().(type) {
	case string:
		return []string{value}
	case []string:
		return value
	case json.RawMessage:
		return []string{string(value)}
	default:
		text, _ := textutil.JSON(value) // numbers, switches and plain structs
		return []string{string(text)}
	}
}

// describe puts what Values returned into a message.
func (o Option) describe(values []string) string {
	switch text := strings.Join(values, "; "); {
	case len(values) == 0:
		return "not set"
	case o.Kind == TextOption:
		return strconv.Quote(text)
	case o.Kind == JSONOption:
		return "`" + text + "`"
	default:
		return text
	}
}

func parseSwitch(text string) (*bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "x", "1":
		return new(true), nil
	case "false", "f", "no", "n", "off", "0":
		return new(false), nil
	}
	return nil, fmt.Errorf("%.40q is not true, false, yes or no", text)
}

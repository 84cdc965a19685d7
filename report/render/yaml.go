package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

// YAML writes the same data as [JSON]. Every string is quoted, so that no
// parser takes "no" for a boolean or "007" for a number.
func YAML(w io.Writer, r any) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	y := yamlWriter{to: w}
	return cmp.Or(y.parts(data, "", ""), y.flush())
}

const (
	// yamlPart is the most JSON that the encoder is given at once: it takes some eighty times the memory of its text.
	yamlPart = 2 << 10
	// The encoder is slow, so up to yamlLanes cores share every yamlBatch parts.
	yamlLanes, yamlBatch = 4, 256
)

// yamlWriter writes the parts of a document in order.
type yamlWriter struct {
	to      io.Writer
	pending []func(io.Writer) error
}

// value is yamlValue, some time before the next flush ends.
func (y *yamlWriter) value(data []byte, first, indent string) error {
	y.pending = append(y.pending, func(w io.Writer) error { return yamlValue(w, data, first, indent) })
	if len(y.pending) < yamlBatch {
		return nil
	}
	return y.flush()
}

func (y *yamlWriter) flush() error {
	var lanes errgroup.Group
	texts := make([]bytes.Buffer, len(y.pending))
	for lane := range yamlLanes {
		lanes.Go(func() (err error) {
			for i := lane; i < len(texts) && err == nil; i += yamlLanes {
				err = y.pending[i](&texts[i])
			}
			return err
		})
	}
	err := lanes.Wait()
	for i := 0; i < len(texts) && err == nil; i++ {
		_, err = texts[i].WriteTo(y.to)
	}
	y.pending = y.pending[:0]
	return err
}

// isLarge reports whether a value is an object, or a list of them, that is written in parts.
func isLarge(value []byte) bool {
	return len(value) > yamlPart && (value[0] == '{' || bytes.HasPrefix(value, []byte("[{")))
}

// parts writes an object or a list, a member at a time. Its first line starts with first, and the others with indent.
func (y *yamlWriter) parts(data []byte, first, indent string) error {
	d := json.NewDecoder(bytes.NewReader(data))
	_, err := d.Token()
	for isList := data[0] == '['; err == nil && d.More(); first = indent {
		var name json.Token
		var value json.RawMessage
		if !isList {
			name, err = d.Token()
		}
		switch err = errors.Join(err, d.Decode(&value)); {
		case err != nil:
		case isList && isLarge(value):
			err = y.parts(value, first+"- ", indent+"  ")
		case isList:
			err = y.value(slices.Concat([]byte("["), value, []byte("]")), first, indent)
		case isLarge(value):
			label := name.(string)
			if !isPlainName(label) {
				label = strconv.Quote(label)
			}
			err = y.parts(value, first+label+":\n"+indent+"  ", indent+"  ")
		default:
			err = y.value(fmt.Appendf(nil, "{%q:%s}", name, value), first, indent)
		}
	}
	return err
}

// isPlainName reports whether a field's name may go without quotes. YAML 1.1 reads "on" as true.
func isPlainName(name string) bool { return name != "on" }

func yamlValue(w io.Writer, data []byte, first, indent string) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	root, err := yamlNode(d)
	if err != nil {
		return err
	}
	root.Style = 0
	var text strings.Builder
	e := yaml.NewEncoder(&text)
	e.SetIndent(2)
	if err := errors.Join(e.Encode(root), e.Close()); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		if _, err := io.WriteString(w, first+line); err != nil {
			return err
		}
		first = indent
	}
	return nil
}

// yamlNode converts the next JSON value, keeping the order of its fields.
func yamlNode(d *json.Decoder) (*yaml.Node, error) {
	token, err := d.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	switch t := token.(type) {
	case string:
		n.Value, n.Style = t, yaml.DoubleQuotedStyle
	case bool:
		n.Value = strconv.FormatBool(t)
	case json.Number:
		if n.Value = t.String(); strings.Contains(n.Value, "e") { // YAML 1.1 reads 1e-7 as a string
			f, _ := t.Float64()
			n.Value = strconv.FormatFloat(f, 'f', -1, 64)
		}
	case json.Delim:
		n = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		if t == '{' {
			n.Kind = yaml.MappingNode
		}
		for d.More() {
			child, err := yamlNode(d)
			if err != nil {
				return nil, err
			}
			if child.Kind != yaml.ScalarNode || n.Kind == yaml.MappingNode && len(n.Content) >= 6 {
				n.Style = 0
			}
			if n.Kind == yaml.MappingNode && len(n.Content)%2 == 0 && isPlainName(child.Value) {
				child.Style = 0
			}
			n.Content = append(n.Content, child)
		}
		_, err = d.Token()
	}
	return n, err
}

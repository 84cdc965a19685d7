package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML writes the same data as [JSON]. Every string is quoted, so that no
// parser takes "no" for a boolean or "007" for a number.
func YAML(w io.Writer, r any) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	d := json.NewDecoder(bytes.NewReader(data))
	if _, err := d.Token(); err != nil {
		return err
	}
	for d.More() {
		name, err := d.Token()
		var value json.RawMessage
		if err == nil {
			err = d.Decode(&value)
		}
		if err == nil {
			err = yamlField(w, name.(string), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// yamlField writes one field of a report. The encoder takes some fifty times
// the memory of its text, so it is given a list's objects one at a time.
func yamlField(w io.Writer, name string, value json.RawMessage) error {
	if !bytes.HasPrefix(value, []byte("[{")) {
		return yamlValue(w, "", map[string]json.RawMessage{name: value})
	}
	var objects []json.RawMessage
	if err := json.Unmarshal(value, &objects); err != nil {
		return err
	}
	if !isPlainName(name) {
		name = strconv.Quote(name)
	}
	_, err := io.WriteString(w, name+":\n")
	for i := 0; i < len(objects) && err == nil; i++ {
		err = yamlValue(w, "  ", objects[i:i+1])
	}
	return err
}

// isPlainName reports whether a field's name may go without quotes. YAML 1.1 reads "on" as true.
func isPlainName(name string) bool { return name != "on" }

func yamlValue(w io.Writer, indent string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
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
		if _, err := io.WriteString(w, indent+line); err != nil {
			return err
		}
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

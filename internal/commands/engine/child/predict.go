package child

import "github.com/netc/netc/internal/commands/engine/wire"

func (c *server) predict(request wire.Request) (wire.Reply, error) {
	p := c.net.Methods[request.Method](c.model, request.Rows)
	var echoed []byte
	ends := make([]int, 1, request.Rows+1)
	err := c.sets[request.Set].visit(request.Rows, func(i int) int { return request.First + i }, func(i int, row []byte) {
		targets := p.Inputs.decode(i, row)
		if request.EchoesInputs {
			echoed = append(echoed, row...)
		} else {
			echoed = append(echoed, targets...)
		}
		ends = append(ends, len(echoed))
	})
	if err != nil {
		return wire.Reply{}, err
	}
	c.attachment = make([]byte, 0, request.Rows*p.Outputs.size+len(echoed))
	return wire.Reply{}, p.run(request.Call, func(row, output int) {
		c.attachment = append(p.Outputs.encode(c.attachment, output), echoed[ends[row]:ends[row+1]]...)
	})
}

// run predicts all the rows, and says for each in turn which output holds its result.
func (p Prediction) run(call wire.Call, found func(row, output int)) error {
	if !call.Singly {
		if err := p.Batch(); err != nil {
			return err
		}
		for row := range p.Inputs.len() {
			found(row, row)
		}
		return nil
	}
	if p.Reset != nil {
		if err := p.One(0); err != nil {
			return err
		}
		p.Reset()
	}
	for row := range p.Inputs.len() {
		if err := p.One(row); err != nil {
			return err
		}
		found(row, 0)
	}
	return nil
}

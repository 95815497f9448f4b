package runtime

import (
	"fmt"
	"unsafe"

	"github.com/netc/netc/runtime/cuda"
)

// gpuSession is what a model or a trainer has on a card. Its programs take turns in one workspace.
type gpuSession struct {
	*cuda.Session
	tables, weights cuda.Pointer
	workspace       cardBuffer
	graphs          graphCache
	post            post
}

// cardBuffer is memory of a card that grows on demand.
type cardBuffer struct {
	at    cuda.Pointer
	bytes int
}

// renew gives the buffer other memory, without what it held.
func (b *cardBuffer) renew(s *cuda.Session, bytes int, purpose string) {
	b.free(s)
	b.at = s.Allocate(bytes, purpose)
	if !s.Failed() {
		b.bytes = bytes
	}
}

func (b *cardBuffer) free(s *cuda.Session) {
	s.Free(b.at)
	*b = cardBuffer{}
}

// start takes the memory that the session always needs, unless it has that. The weights are zero.
func (s *gpuSession) start(tables []byte, weightBytes int, purpose string) {
	if s.weights != 0 {
		return
	}
	s.Free(s.tables)
	s.tables = s.Allocate(len(tables), "the net's constants")
	s.Upload(s.tables, tables)
	s.weights = s.Allocate(weightBytes, purpose)
	s.Clear(s.weights, weightBytes)
}

// shrink frees what the next call would allocate again.
func (s *gpuSession) shrink() {
	s.post.discard(s.Session)
	s.graphs.clear(s.Session)
	s.workspace.free(s.Session)
}

// routine is some stages of a program that run as one graph.
type routine struct {
	program  *GPUProgram
	prepared *cuda.Pointer // nil in training
	in, out  []GPUTransfer
	resident []cuda.Pointer // if not nil, each of in for all examples; the frame then has only their numbers
	body     func(*launchList)
}

// cardRegions holds where each region starts on a card.
type cardRegions [len(regions{})]cuda.Pointer

// regionAlignment is what kernels may assume of the start of a region.
const regionAlignment = 256

// workspaceBytes returns the size of a program's mailbox, Scratch and PerExample regions.
func (p *GPUProgram) workspaceBytes(examples int) int {
	return p.mailboxBytes() + roundUp(p.Scratch, regionAlignment) + examples*p.PerExample
}

// site is a frame's examples on a card.
type site struct {
	*Frame
	bases cardRegions
}

func (s *site) locate(at Address) cuda.Pointer {
	lines, offset := int(at%(1<<regionShift)/Each), at%Each
	return s.bases[at>>regionShift].Plus(lines*s.examples*cacheLine) + cuda.Pointer(offset)
}

// place finds room for a frame's examples. That depends only on the program and on their number, so a later stage finds what an earlier one left.
func (s *gpuSession) place(r *routine, f *Frame) site {
	p := r.program
	if f.examples > p.MaxBatch {
		s.Fail(fmt.Errorf("a GPU takes at most %d examples of this net at once, not %d; use a smaller batch", p.MaxBatch, f.examples))
	} else if needed := p.workspaceBytes(f.examples); needed > s.workspace.bytes {
		s.graphs.clear(s.Session) // they hold its address
		s.workspace.renew(s.Session, needed, fmt.Sprintf("a batch of %d examples", f.examples))
	}
	at := site{Frame: f}
	at.bases[Weights>>regionShift] = s.weights
	at.bases[Tables>>regionShift] = s.tables
	at.bases[Settings>>regionShift] = s.workspace.at
	at.bases[Scratch>>regionShift] = s.workspace.at.Plus(p.mailboxBytes())
	at.bases[PerExample>>regionShift] = s.workspace.at.Plus(p.workspaceBytes(0))
	if r.prepared != nil {
		at.bases[Prepared>>regionShift] = *r.prepared
	}
	if caches, ok := f.caches.(*cardCaches); ok {
		at.bases[Caches>>regionShift] = caches.at
	}
	return at
}

// submit queues a routine for a frame's examples, and returns the letter that will hold its results, or nil after a failure.
// The frame is free at once.
func (s *gpuSession) submit(r *routine, f *Frame) *letter {
	at := s.place(r, f)
	l := s.post.blank(s.Session, r, f)
	if s.Failed() {
		return nil
	}
	l.write(r, &at)
	l.send(s.Session, s.workspace.at)
	s.launch(r, &at)
	s.post.await(s.Session, l)
	return l
}

// launch runs a graph, unless the sizes are new: many never come again, and a graph takes longer to make than to run.
func (s *gpuSession) launch(r *routine, at *site) {
	graph, isKnown := s.graphs.find(r, at.symbols)
	if graph != 0 && at.watch == nil {
		s.Run(graph)
		return
	}
	list := &launchList{session: s.Session, site: *at, program: r.program}
	list.move(r.in, 0)
	r.body(list)
	list.move(r.out, len(r.in))
	if at.watch != nil {
		list.profile()
		return
	}
	if isKnown {
		graph = s.NewGraph(list.launches)
		s.Run(graph)
	} else {
		list.run()
	}
	if !s.Failed() && at.caches == nil { // each stream has its own address for those
		s.graphs.add(s.Session, r, at.symbols, graph, len(list.launches))
	}
}

// graphCache holds a graph for each routine and each set of sizes that it has run on twice, and 0 for those that it has run on once.
type graphCache struct {
	graphs   map[*routine]map[string]cuda.Graph
	launches int
}

// mostCachedLaunches bounds the driver's memory for graphs, which is some kilobytes for each launch.
const mostCachedLaunches = 200_000

func symbolBytes(symbols []int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&symbols[0])), len(symbols)*int(unsafe.Sizeof(0)))
}

func (c *graphCache) find(r *routine, symbols []int) (graph cuda.Graph, isKnown bool) {
	graph, isKnown = c.graphs[r][string(symbolBytes(symbols))]
	return graph, isKnown
}

func (c *graphCache) add(s *cuda.Session, r *routine, symbols []int, graph cuda.Graph, launches int) {
	if graph == 0 {
		launches = 1
	}
	if c.launches+launches > mostCachedLaunches {
		c.clear(s)
	}
	if c.graphs == nil {
		c.graphs = map[*routine]map[string]cuda.Graph{}
	}
	if c.graphs[r] == nil {
		c.graphs[r] = map[string]cuda.Graph{}
	}
	c.graphs[r][string(symbolBytes(symbols))] = graph
	c.launches += launches
}

func (c *graphCache) clear(s *cuda.Session) {
	for _, bySizes := range c.graphs {
		for _, graph := range bySizes {
			s.Destroy(graph)
		}
	}
	*c = graphCache{}
}

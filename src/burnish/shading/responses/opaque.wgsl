// For a material that lets no light through.

fn passage_of(surface: Surface, inputs: Inputs, response: Response) -> Passage {
    return Passage();
}

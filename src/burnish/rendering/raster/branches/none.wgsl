// The slots of passes/shade.wgsl for a scene without mirrors or glass.

fn is_primary() -> bool {
    return true;
}

fn branch_beam(index: u32) -> Beam {
    return Beam();
}

fn branch_roughness(index: u32) -> f32 {
    return 0.0;
}

fn start_branches(item: u32, pixel: vec2u, beam: Beam, hit: Hit, shaded: Shaded, share: f32) -> Shaded {
    return shaded;
}

fn continue_branch(index: u32, hit: Hit, shaded: Shaded) {}

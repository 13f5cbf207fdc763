target_sources(cgh PRIVATE src/optimize/optimizer.c src/scene/optimize_keys.c)

"""Other people's training and sampling code, on small models with new weights."""

import tempfile

import torch


def _weights(model):
    return torch.cat([each.detach().flatten() for each in model.parameters()])


def trainer(v):
    import transformers

    transformers.set_seed(v)
    config = transformers.BertConfig(
        vocab_size=200,
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=128,
    )
    model = transformers.BertForSequenceClassification(config)
    data = [{"input_ids": torch.randint(200, (24,)), "labels": row % 2} for row in range(32)]
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            max_steps=3,
            learning_rate=1e-3,
            logging_steps=1,
            save_steps=2,
            neftune_noise_alpha=5,
            gradient_checkpointing=True,
            disable_tqdm=True,
        )
        run = transformers.Trainer(model, arguments, train_dataset=data)
        run.train()
    steps = [[step["loss"], step["grad_norm"]] for step in run.state.log_history[:3]]
    losses, norms = torch.tensor(steps).T
    return {"device": model.device, "losses~": losses, "norms~": norms}


def stochastic_depth(v):
    import timm

    found = {}
    for name, sizes in {
        "vit_tiny_patch16_224": {"img_size": 64},
        "efficientnet_b0": {},
        "convnext_atto": {},
    }.items():
        with torch.device("cuda"):
            model = timm.create_model(
                name, num_classes=10, drop_rate=0.2, drop_path_rate=0.3, **sizes
            )
        found[f"{name} weights"] = _weights(model)
        out = model(torch.randn(8, 3, 64, 64, device="cuda"))
        torch.nn.functional.cross_entropy(out, torch.randint(10, (8,), device="cuda")).backward()
        found |= {f"{name}~": out, f"{name} gradient~": model.get_classifier().weight.grad}
    return found


def ancestral_sampling(v):
    import diffusers

    blocks = {"block_out_channels": (32, 32), "layers_per_block": 1, "norm_num_groups": 8}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        cross_attention_dim=32,
        **blocks,
    )
    vae = diffusers.AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        **blocks,
    )
    scheduler = diffusers.EulerAncestralDiscreteScheduler(steps_offset=1)
    pipeline = diffusers.StableDiffusionPipeline(
        vae, None, None, unet, scheduler, None, None, requires_safety_checker=False
    ).to("cuda")
    pipeline.set_progress_bar_config(disable=True)
    prompt, negative = torch.randn(2, 1, 7, 32, device="cuda")
    generator = torch.Generator("cuda").manual_seed(42 + v)
    images = pipeline(
        prompt_embeds=prompt,
        negative_prompt_embeds=negative,
        num_inference_steps=6,
        generator=generator,
        output_type="pt",
    ).images
    return {"images~": images, "generator": generator.get_state()}


def detection_under_autocast(v):
    from torchvision import ops

    features = torch.randn(1, 4, 8, 8, device="cuda").half()
    boxes = torch.tensor([[0.0, 0, 4, 4], [1, 1, 5, 5], [0, 0, 4, 5]], device="cuda")
    with torch.autocast("cuda"):
        regions = ops.roi_align(features, [boxes], 2)
        kept = ops.nms(boxes, torch.rand(3, device="cuda").half(), 0.5)
    return {"regions~": regions, "dtype": regions.dtype, "kept": kept}

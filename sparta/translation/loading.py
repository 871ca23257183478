"""Opening a translator by name. Each kind is imported only when it is asked for."""

from pathlib import Path

from sparta.translation.translators import Translator, target_language


def load_translator(name: str | Path, lang: str) -> Translator:
    """`name` is "argos" (the installed package), an .argosmodel file, or a transformers model."""
    lang = target_language(lang)
    if str(name).lower() == "argos" or str(name).lower().endswith(".argosmodel"):
        from sparta.translation.argos import open_argos

        return open_argos(None if str(name).lower() == "argos" else Path(name), lang)

    from sparta.translation.seq2seq import Seq2SeqTranslator

    return Seq2SeqTranslator(str(name), lang)

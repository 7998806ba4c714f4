#include "search/ranking/function_words.h"

#include <algorithm>
#include <array>

#include "analysis/words/words.h"

namespace windrow::search {
namespace {

/// Articles, pronouns, question words, prepositions, conjunctions and auxiliary verbs.
constexpr auto lists = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arabic",
     "في من إلى على عن مع أن إن أو ثم لا لم لن ما ماذا متى أين كيف كم هل أي هو هي هم هذا هذه ذلك تلك الذي "
     "التي "
     "الذين كان كانت يكون تكون قد كل بعض بين بعد قبل عند حتى إذا لكن و به بها له لها فيه فيها تم يتم لماذا"},
    {"danish",
     "og i at det en et den de til er som på med af for ikke der var har om vi han hun jeg du fra men hvad "
     "hvem hvor "
     "hvornår hvordan hvorfor hvilken hvilke blev kan vil eller sig sin"},
    {"dutch",
     "de het een en van in op te dat die dit is zijn was waren met voor niet aan er om ook als bij of uit "
     "naar door "
     "over hij zij ik we je wat wie waar wanneer hoe waarom welke werd wordt heeft hebben kan maar"},
    {"english",
     "a an the this that these those some any each every all both either neither no such other another "
     "i me my we us our you your he him his she her it its they them their itself themselves there here "
     "what which who whom whose when where why how whether "
     "about above after against among as at before below between by during for from in into of off on onto "
     "out over "
     "through to toward towards under until up upon with within without "
     "and or but nor if so than then because while although though also not only very too just more most "
     "much many "
     "am is are was were be been being do does did done have has had having can could may might must shall "
     "should "
     "will would s t d ll m re ve don doesn didn isn"},
    {"finnish",
     "ja on ei se että oli ovat olivat hän he minä me te mutta tai kun jos niin kuin myös joka jotka tämä "
     "nämä mikä "
     "mitä kuka missä milloin miten miksi ole olla sen kanssa"},
    {"french",
     "le la les l un une des du de d et ou à au aux en dans par pour sur avec sans ce cet cette ces il elle "
     "ils elles "
     "je nous vous on se s son sa ses leur leurs que qu qui quoi quel quelle quels quelles quand où comment "
     "combien "
     "pourquoi est sont était a ont ne n pas plus mais y"},
    {"german",
     "der die das den dem des ein eine einen einem einer eines und oder aber in im an am auf aus bei mit "
     "nach von vom "
     "zu zum zur für über unter durch um als wie dass ich du er sie es wir ihr sich sein seine ihre ist sind "
     "war waren "
     "wird werden wurde wurden hat haben hatte kann nicht auch was wer wen wem wann wo warum welche welcher "
     "welches "
     "welchem welchen viele man"},
    {"greek",
     "ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα ενός μιας και ή αλλά αν ότι ως όπως σε "
     "στο στη "
     "στην στον στα στους στις με για από προς κατά μετά χωρίς να θα δεν μη μην είναι ήταν έχει έχουν είχε "
     "αυτός αυτή "
     "αυτό αυτά που πού ποιος ποια ποιο ποιοι ποιες ποιον τι πότε πώς γιατί πόσο πόσα πόσοι πόσες"},
    {"hungarian",
     "a az egy és hogy nem is van volt vagy de meg ez ezt azt mint csak már még ki mi mit hol mikor hogyan "
     "miért melyik "
     "amely aki kell"},
    {"indonesian",
     "yang dan di ke dari ini itu dengan untuk pada adalah dalam tidak akan atau juga oleh sebagai apa siapa "
     "kapan "
     "mana bagaimana mengapa berapa saya kami mereka dia"},
    {"italian",
     "il lo la i gli le l un una uno e o di del della dei delle a al alla da dal in nel nella con su per che "
     "chi cosa "
     "quale quali quando dove come quanto quanti perché è sono era ha hanno non si ma questo questa"},
    {"norwegian",
     "og i å at det en et ei den de til er som på med av for ikke var har om vi han hun jeg du fra men hva "
     "hvem hvor "
     "når hvordan hvorfor hvilken hvilke ble kan vil eller seg sin"},
    {"portuguese",
     "o a os as um uma e ou de do da dos das em no na nos nas por pelo pela para com sem ao aos que quem "
     "qual quais "
     "quando onde como quanto quantos é são foi foram era tem não se seu sua mas mais este esta"},
    {"romanian",
     "și sau un o al a ai ale de din la în pe cu pentru prin că să se ce cine care când unde cum cât câți "
     "câte este "
     "sunt era fost au nu mai dar el ea ei lor lui unui unei acest această"},
    {"russian",
     "и или а но в во на с со к ко по из от до за у о об для при не ни же ли бы что кто как где когда почему "
     "какой "
     "какая какое какие каком какого каких сколько это этот эта эти он она оно они его ее их я мы вы был "
     "была было "
     "были быть есть который которая которые чем чего"},
    {"spanish",
     "el la los las lo un una unos unas y e o de del a al en con por para sin sobre entre que quién quiénes "
     "cuál cuáles "
     "cuándo dónde cómo cuánto cuántos cuántas es son fue fueron era está ha han no se su sus le pero más "
     "este esta"},
    {"swedish",
     "och i att det en ett den de till är som på med av för inte var har om vi han hon jag du från men vad "
     "vem när hur "
     "varför vilken vilka blev kan vill eller sig sin"},
    {"turkish",
     "ve veya bir bu şu o ile için gibi kadar da de mi mı mu ama çok daha en ne nedir neydi kim kimdir hangi "
     "nerede "
     "nasıl neden kaç olarak olan ki tarafından"},
    {"vietnamese", "của và là các những được không trong với một này đã khi nào gì nhiêu cho có"},
});

}  // namespace

const std::map<std::string_view, std::vector<std::string>>& function_words() {
    static const auto folded_lists = [] {
        std::map<std::string_view, std::vector<std::string>> all;
        for (const auto& [language, text] : lists)
            std::ranges::sort(all[language] = analysis::split_words(text));
        return all;
    }();
    return folded_lists;
}

}  // namespace windrow::search
